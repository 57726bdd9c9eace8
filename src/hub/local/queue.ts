/**
 * Which messages a reader is offered next. Beside a partial index, a bare `?` makes SQLite plan the query again at
 * every run, which costs many times the query itself; `+?` does not.
 */
import type { Database } from "../../store/database.ts";
import type { Claimed } from "./claims.ts";
import { isWaking } from "./hops.ts";
import { type Head, headColumns } from "./messages.ts";

export const pendingMail = "receipts r INDEXED BY receipts_pending CROSS JOIN messages m USING (seq)";

export interface Window {
  afterSeq: number;
  untilSeq: number;
  limit: number;
}

export function lastSeq(db: Database): number {
  return db.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM messages")?.seq ?? 0;
}

export function hasPending(db: Database, member: number): boolean {
  return db.get("SELECT 1 FROM receipts WHERE member = ? AND state = 0 LIMIT 1", member) !== undefined;
}

/**
 * SQL for "message `m` is a notice that starts no turn of the agent `n`". Its key is its own id, which no sender can
 * know beforehand, so the mark needs no column that an older store or link lacks.
 */
export const isQuiet = "(m.key IS m.id AND n.host IS NOT NULL)";

export function hasWaking(db: Database, member: number, hopsMax: number, midTurn = false): boolean {
  const sql = `SELECT 1 FROM ${pendingMail} JOIN names n ON n.id = r.member WHERE r.member = +? AND r.state = 0 AND ${isWaking}`;
  return db.get(`${sql} ${midTurn ? "" : `AND NOT ${isQuiet}`} LIMIT 1`, member, hopsMax) !== undefined;
}

export function pending(
  db: Database,
  member: number,
  { afterSeq, untilSeq, limit }: Window,
  claimed?: Claimed,
): Head[] {
  const select = `SELECT ${headColumns} FROM ${pendingMail} WHERE r.member = +? AND r.state = 0 AND r.seq > +? AND r.seq <= +?`;
  if (!claimed || claimed.senders.length + claimed.awaited.length === 0) {
    return db.all(`${select} ORDER BY r.seq LIMIT +?`, member, afterSeq, untilSeq, limit);
  }
  return db.all(
    `${select} AND m.sender NOT IN (SELECT value FROM json_each(?))
     AND coalesce(m.reply_to, '') NOT IN (SELECT value FROM json_each(?)) ORDER BY r.seq LIMIT +?`,
    member,
    afterSeq,
    untilSeq,
    JSON.stringify(claimed.senders),
    JSON.stringify(claimed.awaited),
    limit,
  );
}

/** Mail that became pending again behind a reader's place, in the order that it did. */
export function revivedSince(db: Database, member: number, revived: number, { afterSeq, limit }: Window) {
  return db.all<Head & { revived: number }>(
    `SELECT ${headColumns}, r.revived FROM receipts r INDEXED BY receipts_revived CROSS JOIN messages m USING (seq)
     WHERE r.member = +? AND r.revived > +? AND r.state = 0 AND r.seq <= +? ORDER BY r.revived LIMIT +?`,
    member,
    revived,
    afterSeq,
    limit,
  );
}

/** Replies that reached `member`, taken or not: a retry of a question finds the answer that it already has. */
export function replies(db: Database, member: number, question: Head, { afterSeq, limit }: Window): Head[] {
  return db.all(
    `SELECT ${headColumns} FROM messages m CROSS JOIN receipts r USING (seq)
     WHERE m.thread = ? AND m.reply_to = ? AND m.seq > ? AND r.member = +? ORDER BY m.seq LIMIT +?`,
    question.thread ?? question.id,
    question.id,
    afterSeq,
    member,
    limit,
  );
}
