/** Which watchdogs are running, and whether they still check. */

import { liveness } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";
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

/** Call it in a transaction. */
export function dropHeartbeat(db: Database, process: string): void {
  db.run("DELETE FROM watchdogs WHERE process = ?", process);
}

/** Also takes the place of any watchdog that has died. */
export async function beat(
  db: Database,
  { process, socket, sessions, intervalMs, beatAt, failure }: Heartbeat,
): Promise<void> {
  await db.write(
    () => {
      for (const other of heartbeats(db)) if (liveness(other.process) === "dead") dropHeartbeat(db, other.process);
      const values = [process, socket, JSON.stringify(sessions), intervalMs, beatAt, failure];
      db.run("INSERT OR REPLACE INTO watchdogs VALUES (?, ?, ?, ?, ?, ?)", ...values);
    },
    { synced: false },
  );
}

export const isOverdue = ({ beatAt, intervalMs }: Heartbeat) => wallMs() - beatAt > intervalMs + checkMsMax;

export function isWatched(db: Database, socket: string, session: string): boolean {
  return heartbeats(db).some(
    (it) => it.socket === socket && covers(it.sessions, session) && liveness(it.process) !== "dead" && !isOverdue(it),
  );
}
