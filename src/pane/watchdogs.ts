/** Where a watchdog was asked for: by a `pane --daemon` that checks by itself, or of the supervisor. */
import type { Environment } from "../hosts/screen-profile.ts";
import { liveness } from "../process/identity.ts";
import { type Database, unsynced } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { loadRecords, type PaneRecord } from "./record.ts";
import { covers } from "./settings.ts";

/** Beyond the interval: a check that waits for another, and then restarts an agent at the second attempt. */
const checkMsMax = 4 * 60_000;

export interface Watch {
  /** A `pane --daemon`'s stored identity. Missing for the supervisor's, of which a tmux server has one. */
  process?: string;
  socket: string | null;
  sessions: string[];
  intervalMs: number;
  /** When it last checked, and why that failed. */
  beatAt: number;
  failure: string | null;
}

export function watches(db: Database): Watch[] {
  const columns = "socket, sessions, intervalMs, beatAt, failure";
  const sql = `SELECT process, ${columns} FROM watchdogs UNION ALL SELECT NULL, ${columns} FROM supervised`;
  return db
    .all<Omit<Watch, "sessions"> & { sessions: string }>(sql)
    .map((row) => ({ ...row, process: row.process ?? undefined, sessions: JSON.parse(row.sessions) }));
}

export const isOverdue = ({ beatAt, intervalMs }: Watch) => wallMs() - beatAt > intervalMs + checkMsMax;

/** The supervisor's always is, since the next hook or command replaces one that has died. */
export const isActive = (watch: Watch) => !watch.process || (liveness(watch.process) !== "dead" && !isOverdue(watch));

export function watchOver(
  all: Watch[],
  { socket, session }: Pick<PaneRecord, "socket" | "session">,
): Watch | undefined {
  return all.find((watch) => watch.socket === socket && covers(watch.sessions, session) && isActive(watch));
}

/** Whether a pane has an agent, or should have one again. */
export const needsWatching = ({ agent }: PaneRecord) => !!agent && !agent.over && !(agent.down && agent.refusal);

/** Whether a watchdog is going to bring back this process, once it has died. */
export function willRestart(db: Database, process: string | null): boolean {
  const pane = loadRecords(db).find(({ agent }) => agent?.processes.includes(process ?? ""));
  if (!pane?.agent || pane.agent.over || pane.agent.refusal) return false;
  // The people are told of a death only when the watchdog does nothing about it.
  const givenUp = pane.told === "DEAD" || pane.status === "ESCALATED";
  return pane.status === "RESTARTING" || (!givenUp && watchOver(watches(db), pane) !== undefined);
}

/** Call it in a transaction. */
export function dropHeartbeat(db: Database, process: string): void {
  db.run("DELETE FROM watchdogs WHERE process = ?", process);
}

/** A daemon's heartbeat, which also takes the place of any that has died. */
export async function beat(db: Database, { process, socket, sessions, intervalMs, beatAt, failure }: Required<Watch>) {
  await db.write(() => {
    for (const other of watches(db))
      if (other.process && liveness(other.process) === "dead") dropHeartbeat(db, other.process);
    const values = [process, socket, JSON.stringify(sessions), intervalMs, beatAt, failure];
    db.run("INSERT OR REPLACE INTO watchdogs VALUES (?, ?, ?, ?, ?, ?)", ...values);
  }, unsynced);
}

const supervisorsWatch = (db: Database, at: string | null) =>
  watches(db).find(({ process, socket }) => !process && socket === at);

/** Call it in a transaction. An earlier request for that tmux server only gains the sessions. */
export function addWatch(db: Database, asked: Omit<Watch, "process" | "failure">, env: Environment): void {
  const { socket, sessions, intervalMs, beatAt } = asked;
  const scopes = [supervisorsWatch(db, socket)?.sessions ?? sessions, sessions];
  const scope = scopes.some(({ length }) => length === 0) ? [] : [...new Set(scopes.flat())];
  const sql = `INSERT INTO supervised (socket, sessions, intervalMs, beatAt, env) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET sessions = excluded.sessions`;
  db.run(sql, socket, JSON.stringify(scope), intervalMs, beatAt, JSON.stringify(env));
}

/** Has the supervisor check that pane, with `env`, unless someone does. */
export async function askForWatch(
  db: Database,
  pane: PaneRecord,
  asked: Pick<Watch, "sessions" | "intervalMs">,
  env: Environment,
) {
  await db.write(() => {
    if (watchOver(watches(db), pane)) return;
    const { sessions } = supervisorsWatch(db, pane.socket) ?? asked;
    const scope = covers(sessions, pane.session) ? sessions : [...sessions, pane.session];
    addWatch(db, { socket: pane.socket, sessions: scope, intervalMs: asked.intervalMs, beatAt: wallMs() }, env);
  }, unsynced);
}
