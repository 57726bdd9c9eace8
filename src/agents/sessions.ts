/** Sessions in the private store. Every list has the newest run first. */
import type { HostName, Mode } from "../hosts/profile.ts";
import type { HostSession } from "../hosts/wake-profile.ts";
import { stateDir } from "../paths.ts";
import { liveness } from "../process/identity.ts";
import type { SqlValue } from "../runtime/contract.ts";
import { type Database, unsynced } from "../store/database.ts";

/** One run of a host's conversation: a resume is another. What it is doing is in its agent's record. */
export interface Session extends HostSession {
  run: number;
  host: HostName;
  name: string;
  room: string;
  /** The owner may run other sessions too, as Codex's daemon does, so it says nothing about this one. */
  shared: boolean;
  /** It has no screen of its own, like `claude -p`. */
  headless: boolean;
  project: string;
  /** Unknown when the owner is shared or headless. */
  tmuxSocket: string | null;
  pane: string | null;
  /** How many bytes of the transcript have been searched for markers. */
  scanned: number;
  startedAt: number;
  /** When the host said so, or went on to another conversation. Null after a kill. */
  endedAt: number | null;
  /** The last prompt that a person gave. */
  task: string | null;
  mode: Mode;
  /** Its permission checks are off. */
  unchecked: boolean;
  /** The hub knows its name, room and keys. */
  joined: boolean;
  /** It has been told who it is. */
  greeted: boolean;
  watchFailedAt: number | null;
}

const flags = ["shared", "headless", "unchecked", "unattended", "joined", "greeted"] as const;

/** An owner that cannot be seen counts as running. */
export function isLive({ endedAt, owner }: Session): boolean {
  return endedAt === null && liveness(owner) !== "dead";
}

/** Held for as long as the session's live watcher runs. */
export function watchLockFile({ run }: Pick<Session, "run">): string {
  return `${stateDir()}/sessions/${run}.lock`;
}

export function findSessions(db: Database, where = "1", ...values: SqlValue[]): Session[] {
  return db.all<Session>(`SELECT * FROM sessions WHERE ${where} ORDER BY run DESC`, ...values).map((row) => {
    for (const flag of flags) row[flag] = Boolean(row[flag]);
    return row;
  });
}

export const sessionsById = (db: Database, host: HostName, id: string) =>
  findSessions(db, "host = ? AND id = ?", host, id);
export const sessionsByName = (db: Database, name: string) => findSessions(db, "name = ?", name);
export const sessionsByOwner = (db: Database, owner: string) => findSessions(db, "owner = ?", owner);
export const liveSessions = (db: Database) => findSessions(db, "endedAt IS NULL").filter(isLive);

function stored(fields: Partial<Session>): SqlValue[] {
  return Object.values(fields).map((value) => (typeof value === "boolean" ? Number(value) : value));
}

export function insertSession(db: Database, fields: Omit<Session, "run">): Session {
  const columns = Object.keys(fields);
  // The first four are for older watchers: see store/private/agents.ts.
  const sql = `INSERT INTO sessions (state, eventAt, tools, prolonged, ${columns.join(", ")})
    VALUES ('idle', 0, 0, 0, ${columns.map(() => "?").join(", ")})`;
  return { ...fields, run: db.insert(sql, ...stored(fields)) };
}

/** Stores these fields, and changes `session` to match. Call it in a transaction. */
export function updateSession(db: Database, session: Session, fields: Partial<Session>): void {
  const changes = Object.keys(fields).map((key) => `${key} = ?`);
  if (changes.length > 0)
    db.run(`UPDATE sessions SET ${changes.join(", ")} WHERE run = ?`, ...stored(fields), session.run);
  Object.assign(session, fields);
}

/** As `updateSession`, in a transaction of its own. The next hook mends what a power cut undoes. */
export function saveSession(db: Database, session: Session, fields: Partial<Session>): Promise<void> {
  return db.write(() => updateSession(db, session, fields), unsynced);
}
