import { supervisorLockFile } from "../agents/supervisor/start.ts";
import { liveness, pidOf } from "../process/identity.ts";
import { isLocked } from "../runtime/lock.ts";
import type { Database } from "../store/database.ts";
import { plural } from "../text/table.ts";
import { ago } from "../time.ts";
import { loadRecords } from "./record.ts";
import { isOverdue, watches, watchOver } from "./watchdogs.ts";

/** For `doctor`. With no watchdog and no agent that counts on one, all is well. */
export function watchdogHealth(db: Database): { ok: boolean; detail: string; fix?: string } {
  const all = watches(db);
  const start = "start it: belay pane --daemon";
  for (const it of all) {
    const which = it.process ? `the watchdog (pid ${pidOf(it.process)})` : "the supervisor's watchdog";
    if (it.process ? liveness(it.process) === "dead" : !isLocked(supervisorLockFile())) {
      const fix = it.process ? start : "any hook starts it again, and so does: belay status";
      return { ok: false, detail: `${which} has died; its last check was ${ago(it.beatAt)}`, fix };
    }
    if (isOverdue(it)) {
      return { ok: false, detail: `${which} has not checked since ${ago(it.beatAt)}`, fix: `end it, and ${start}` };
    }
    if (it.failure) return { ok: false, detail: `${which} cannot check: ${it.failure}`, fix: "See: belay pane" };
  }
  const unwatched = loadRecords(db).filter(
    ({ opened, agent, socket, session }) =>
      opened && agent && liveness(agent.processes[0]) === "alive" && !watchOver(all, { socket, session }),
  );
  if (unwatched.length > 0) {
    return {
      ok: false,
      detail: `no watchdog is running for ${unwatched.map((it) => it.agent?.name).join(", ")}`,
      fix: start,
    };
  }
  if (all.length === 0) return { ok: true, detail: "no watchdog is running, and no agent counts on one" };
  const last = Math.max(...all.map(({ beatAt }) => beatAt));
  return { ok: true, detail: `${plural(all.length, "watchdog")} running; the last check was ${ago(last)}` };
}
