/**
 * A summary of each stretch of history, so that a query can skip those that hold nothing for it. Indexes by time and by
 * sender would add pages to every commit; this adds a row to one in hundreds. It is no step of the store's format, and
 * whatever it has yet to cover, as after an older Belay's sends, is simply read.
 */
import type { Database } from "../../store/database.ts";
import type { Condition } from "./visible.ts";

export const spanMessages = 512;

/** How much of a longer history one send catches up on, in about 10 ms. */
const catchUpMessagesMax = 32 * spanMessages;

/** The places after the first and before the second. */
type Range = [after: number, before: number];

function hasSpans(db: Database): boolean {
  return db.get("SELECT 1 FROM sqlite_master WHERE name = 'spans'") !== undefined;
}

function coveredUntil(db: Database): number {
  return hasSpans(db) ? (db.get<{ last: number | null }>("SELECT max(last) AS last FROM spans")?.last ?? 0) : 0;
}

/** Call it inside a transaction. A span stays true when its messages are pruned, or become a room's. */
export function addSpans(db: Database): void {
  db.exec(`CREATE TABLE IF NOT EXISTS spans (last INTEGER PRIMARY KEY, first INTEGER NOT NULL, latest INTEGER NOT NULL,
    hops INTEGER NOT NULL, senders TEXT NOT NULL, targets TEXT NOT NULL, quieted TEXT NOT NULL)`);
  const list = (ids: string) => `',' || coalesce(group_concat(DISTINCT ${ids}), '') || ','`;
  db.run(
    `INSERT INTO spans SELECT max(seq), min(seq), max(at), max(hops), ${list("sender")}, ${list("target")},
       ${list("iif(quiet, target, NULL)")}
     FROM (SELECT seq, at, hops, sender, target, key IS id AS quiet FROM messages WHERE seq > ? ORDER BY seq LIMIT ?)
     GROUP BY (seq - 1) / ${spanMessages}`,
    coveredUntil(db),
    catchUpMessagesMax,
  );
}

export function pruneSpans(db: Database): void {
  if (hasSpans(db))
    db.run("DELETE FROM spans WHERE NOT EXISTS (SELECT 1 FROM messages WHERE seq BETWEEN first AND last)");
}

/** What a span must be like to hold a message of each kind. */
export const mayHold = {
  since: (at: number): Condition => ["latest >= ?", at],
  party: (id: number): Condition => ["instr(senders || targets, ?)", `,${id},`],
  /** A quiet notice for the member, or anything that may be held back as a loop. */
  unwaking: (id: number, hopsMax: number): Condition => ["instr(quieted, ?) OR hops > ?", `,${id},`, hopsMax],
};

/** The parts of a range that may hold a message that meets all of `where`, oldest first. */
export function narrow(db: Database, [after, before]: Range, where: Condition[]): Range[] {
  const covered = where.length > 0 ? coveredUntil(db) : 0;
  if (covered <= after) return [[after, before]];
  // Spans that another process adds meanwhile are left to the open end.
  const spans = db.all<{ first: number; last: number }>(
    `SELECT first, last FROM spans WHERE last > ? AND last <= ? AND first < ?
     ${where.map(([sql]) => `AND (${sql})`).join(" ")} ORDER BY last`,
    ...[after, covered, before, ...where.flatMap(([, ...values]) => values)],
  );
  const ranges: Range[] = [];
  for (const { first, last } of [...spans, { first: covered + 1, last: before }]) {
    const [previous, end] = [ranges.at(-1), Math.min(last + 1, before)];
    if (previous?.[1] === first) previous[1] = end;
    else ranges.push([Math.max(first - 1, after), end]);
  }
  return ranges;
}
