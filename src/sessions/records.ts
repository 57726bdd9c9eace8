/** Sessions in the private store. Every list has the newest run first. */
import type { HostName } from "../hosts/profile.ts";
import type { SqlValue } from "../runtime/contract.ts";
import type { Database } from "../store/database.ts";
import { isLive, type Session } from "./session.ts";

const flags = ["shared", "headless", "unchecked", "unattended", "joined", "greeted"] as const;

function select(db: Database, where: string, ...values: SqlValue[]): Session[] {
  return db.all<Session>(`SELECT * FROM sessions WHERE ${where} ORDER BY run DESC`, ...values).map((row) => {
    for (const flag of flags) row[flag] = Boolean(row[flag]);
    return { ...row };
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

/** Stores the fields that differ, and changes `session` to match. The next hook mends what a power cut undoes. */
export function updateSession(db: Database, session: Session, wanted: Partial<Session>): void {
  const changes = Object.entries(wanted).filter(([key, value]) => value !== session[key as keyof Session]);
  if (changes.length === 0) return;
  const sql = `UPDATE sessions SET ${changes.map(([key]) => `${key} = ?`).join(", ")} WHERE run = ?`;
  db.write(() => db.run(sql, ...stored(Object.fromEntries(changes)), session.run), { synced: false });
  Object.assign(session, wanted);
}
