/** Sessions in the private store. Every list has the newest run first. */
import type { HostName } from "../hosts/profile.ts";
import type { SqlValue } from "../runtime/contract.ts";
import type { Database } from "../store/database.ts";
import { changeNote, type Progress, readNote } from "./note.ts";
import { isLive, type Session } from "./session.ts";

const flags = ["shared", "headless", "unchecked", "unattended", "joined", "greeted"] as const;

function select(db: Database, where: string, ...values: SqlValue[]): Session[] {
  return db.all<Session>(`SELECT * FROM sessions WHERE ${where} ORDER BY run DESC`, ...values).map((row) => {
    for (const flag of flags) row[flag] = Boolean(row[flag]);
    const note = row.state === "ended" ? undefined : readNote(row);
    return { ...row, ...(note?.run === row.run && note.progress) };
  });
}

function stored(fields: Partial<Session>): SqlValue[] {
  return Object.values(fields).map((value) => (typeof value === "boolean" ? Number(value) : value));
}

export function sessionByRun(db: Database, run: number): Session | undefined {
  return select(db, "run = ?", run)[0];
}

export function sessionsById(db: Database, host: HostName, id: string): Session[] {
  return select(db, "host = ? AND id = ?", host, id);
}

export function sessionsByName(db: Database, name: string): Session[] {
  return select(db, "name = ?", name);
}

/** `owner` is a stored identity. */
export function sessionsByOwner(db: Database, owner: string): Session[] {
  return select(db, "owner = ?", owner);
}

export function allSessions(db: Database): Session[] {
  return select(db, "1");
}

export function liveSessions(db: Database): Session[] {
  return select(db, "state != 'ended'").filter(isLive);
}

export function insertSession(db: Database, fields: Omit<Session, "run">): Session {
  const columns = Object.keys(fields);
  const sql = `INSERT INTO sessions (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`;
  return { ...fields, run: db.insert(sql, ...stored(fields)) };
}

export function progressOf({ state, tools, prolonged, eventAt, turnAt, task }: Session): Progress {
  return { state, tools, prolonged, eventAt, turnAt, task };
}

/** Stores these fields, and changes `session` to match. Call it in a transaction. */
export function updateSession(db: Database, session: Session, fields: Partial<Session>): void {
  const sql = `UPDATE sessions SET ${Object.keys(fields)
    .map((key) => `${key} = ?`)
    .join(", ")} WHERE run = ?`;
  db.run(sql, ...stored(fields), session.run);
  Object.assign(session, fields);
}

/** As `updateSession`, in a transaction of its own. The next hook mends what a power cut undoes. */
export function saveSession(db: Database, session: Session, fields: Partial<Session>): Promise<void> {
  return db.write(() => updateSession(db, session, fields), { synced: false });
}

/** Brings `session` up to date, and takes its note away so that no hook writes there. Call it in a transaction. */
export function reclaimSession(db: Database, session: Session): void {
  let noted: Progress | undefined;
  changeNote(session, (note) => {
    // The note of another run of this conversation is left to it.
    if (note && note.run !== session.run) return note;
    noted = note?.progress;
    return undefined;
  });
  Object.assign(session, sessionByRun(db, session.run), noted);
}
