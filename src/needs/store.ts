/** Needs, in the private store. Whatever changes one is called in a transaction. Times are epoch milliseconds. */
import type { Answer } from "../hosts/decision-profile.ts";
import { newMessageId } from "../hub/ids.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { type Cause, type Ending, isSameCause, type NeedKind } from "./causes.ts";

/** Long enough to look up who approved what. */
const keptMs = 30 * 86_400_000;

/** 40 random bits: short enough to type, and too many for an old id to come again. */
const idCharacters = 8;

/** Whose need it is, and where. The team's has none of these, and an agent that only a watchdog knows has no name. */
export interface Subject {
  name: string | null;
  host: string | null;
  dir: string | null;
  socket: string | null;
  pane: string | null;
}

export const outcomes = ["unsent", "sent", "applied", "overtaken"] as const;

/** A person's answer to a request. */
export interface Decision {
  by: string;
  answer: Answer;
  reason?: string;
  at: number;
  /** `sent`: the host has it, and has shown nothing yet. `overtaken`: the request was answered elsewhere first. */
  outcome: (typeof outcomes)[number];
}

export interface StoredNeed extends Subject {
  id: string;
  /** What opens and closes it: an agent's record, a pane's, or the team. */
  source: string;
  /** Its cause's key. */
  cause: string;
  kind: NeedKind;
  status: string;
  reason: string;
  tool: string | null;
  detail: string | null;
  since: number;
  closedAt: number | null;
  /** What the host did with a request as it closed, if it said. */
  ending: Ending | null;
  /** The stored identity of the hook that waits for a decision. */
  waiter: string | null;
  decision: Decision | null;
}

export const agentSource = (name: string) => `agent ${name}`;

type Row = Omit<StoredNeed, "decision"> & { decision: string | null };

/** Oldest first. */
export function findNeeds(db: Database, where: string, ...values: (string | number)[]): StoredNeed[] {
  return db
    .all<Row>(`SELECT * FROM needs WHERE ${where} ORDER BY since, rowid`, ...values)
    .map((row) => ({ ...row, decision: JSON.parse(row.decision ?? "null") }));
}

export const needById = (db: Database, id: string) => findNeeds(db, "id = ?", id).at(0);

export const openNeeds = (db: Database) => findNeeds(db, "closedAt IS NULL");

/** Those whose cause still holds, even if a person has dismissed them. */
export const lastingNeeds = (db: Database, source: string) => findNeeds(db, "lasts AND source = ?", source);

function open(db: Database, source: string, subject: Subject, cause: Cause): void {
  const { name, host, dir, socket, pane } = subject;
  const { key, kind, status, reason, tool = null, detail = null } = cause;
  const [id, now] = [newMessageId().slice(0, idCharacters), wallMs()];
  db.run(
    `INSERT INTO needs (id, source, cause, lasts, kind, status, reason, tool, detail, name, host, dir, socket, pane, since)
     VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[id, source, key, kind, status, reason, tool, detail, name, host, dir, socket, pane, now],
  );
}

function end(db: Database, { id }: StoredNeed, ending: Ending | null = null): void {
  db.run("UPDATE needs SET lasts = 0, ending = ?, closedAt = coalesce(closedAt, ?) WHERE id = ?", ending, wallMs(), id);
}

/** Makes the source's needs those of `causes`: opens the new, keeps the ids of the old, and closes the rest. */
export function syncNeeds(db: Database, source: string, subject: Subject, causes: Cause[], ending?: Ending): void {
  const left = new Set(lastingNeeds(db, source));
  for (const cause of causes) {
    const need = [...left].find((it) => isSameCause(it.cause, cause.key));
    if (!need) {
      open(db, source, subject, cause);
      continue;
    }
    left.delete(need);
    const { key, kind, reason, detail } = cause;
    if (detail === undefined || detail === need.detail) continue;
    const sql = "UPDATE needs SET cause = ?, kind = ?, reason = ?, detail = ? WHERE id = ?";
    db.run(sql, key, kind, reason, detail, need.id);
  }
  for (const need of left) end(db, need, ending);
}

export function closeNeeds(db: Database, source: string): void {
  for (const need of lastingNeeds(db, source)) end(db, need);
}

/** Closes it while its cause still holds. That cause opens no other need. */
export function dismissNeed(db: Database, id: string): void {
  db.run("UPDATE needs SET closedAt = ? WHERE id = ? AND closedAt IS NULL", wallMs(), id);
}

export function saveDecision(db: Database, id: string, decision: Decision | null): void {
  db.run("UPDATE needs SET decision = ? WHERE id = ?", decision && JSON.stringify(decision), id);
}

const old = "needs WHERE closedAt < ? AND NOT lasts";

export const hasOldNeeds = (db: Database) => db.get(`SELECT 1 FROM ${old}`, wallMs() - keptMs) !== undefined;

/** Their commands can hold secrets. */
export function forgetOldNeeds(db: Database): void {
  db.run(`DELETE FROM ${old}`, wallMs() - keptMs);
}
