import { liveness, pidOf } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import { plural } from "../text/table.ts";
import { ago } from "../time.ts";
import { heartbeats, isOverdue, isWatched } from "./heartbeat.ts";
import { loadRecords } from "./record.ts";

/** For `doctor`. With no watchdog and no agent that counts on one, all is well. */
export function watchdogHealth(db: Database): { ok: boolean; detail: string; fix?: string } {
  const all = heartbeats(db);
  const start = "start it: belay pane --daemon";
  for (const it of all) {
    const which = `the watchdog (pid ${pidOf(it.process)})`;
    if (liveness(it.process) === "dead") {
      return { ok: false, detail: `${which} has died; its last check was ${ago(it.beatAt)}`, fix: start };
    }
    if (isOverdue(it)) {
      return { ok: false, detail: `${which} has not checked since ${ago(it.beatAt)}`, fix: `end it, and ${start}` };
    }
    if (it.failure) return { ok: false, detail: `${which} cannot check: ${it.failure}`, fix: "See: belay pane" };
  }
  const unwatched = loadRecords(db).filter(
    ({ opened, tenant, socket, session }) =>
      opened && tenant && liveness(tenant.processes[0]) === "alive" && !isWatched(db, socket, session),
  );
  if (unwatched.length > 0) {
    return {
      ok: false,
      detail: `no watchdog is running for ${unwatched.map((it) => it.tenant?.name).join(", ")}`,
      fix: start,
    };
  }
  if (all.length === 0) return { ok: true, detail: "no watchdog is running, and no agent counts on one" };
  const last = Math.max(...all.map(({ beatAt }) => beatAt));
  return { ok: true, detail: `${plural(all.length, "watchdog")} running; the last check was ${ago(last)}` };
}
