/** Which watchdogs are running, and whether they still check. */
import { liveness, pidOf } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import { plural } from "../text/table.ts";
import { loadRecords } from "./record.ts";
import { ago } from "./results.ts";
import { covers } from "./settings.ts";

/** Beyond the interval: a check that waits for another, and then restarts an agent at the second attempt. */
const checkMsMax = 4 * 60_000;

export interface Heartbeat {
  /** The watchdog's stored identity. */
  process: string;
  socket: string | null;
  sessions: string[];
  intervalMs: number;
  beatAt: number;
  /** Why its last check failed. */
  failure: string | null;
}

export function heartbeats(db: Database): Heartbeat[] {
  const rows = db.all<Omit<Heartbeat, "sessions"> & { sessions: string }>("SELECT * FROM watchdogs");
  return rows.map((row) => ({ ...row, sessions: JSON.parse(row.sessions) }));
}

export function dropHeartbeat(db: Database, process: string): void {
  db.run("DELETE FROM watchdogs WHERE process = ?", process);
}

/** Also takes the place of any watchdog that has died. */
export function beat(db: Database, { process, socket, sessions, intervalMs, beatAt, failure }: Heartbeat): void {
  db.write(
    () => {
      for (const other of heartbeats(db)) if (liveness(other.process) === "dead") dropHeartbeat(db, other.process);
      const values = [process, socket, JSON.stringify(sessions), intervalMs, beatAt, failure];
      db.run("INSERT OR REPLACE INTO watchdogs VALUES (?, ?, ?, ?, ?, ?)", ...values);
    },
    { synced: false },
  );
}

const isOverdue = ({ beatAt, intervalMs }: Heartbeat) => Date.now() - beatAt > intervalMs + checkMsMax;

export function isWatched(db: Database, socket: string, session: string): boolean {
  return heartbeats(db).some(
    (it) => it.socket === socket && covers(it.sessions, session) && liveness(it.process) !== "dead" && !isOverdue(it),
  );
}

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
