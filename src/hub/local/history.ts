import type { Database } from "../../store/database.ts";
import type { LogQuery, Message } from "../hub.ts";
import { loadMessage, requireHead } from "./messages.ts";
import { type NameRow, unknownName } from "./names.ts";
import { lastSeq } from "./queue.ts";
import { parseSearch, updateIndex } from "./search.ts";
import { mayHold, narrow } from "./spans.ts";
import { type Condition, visibleTo } from "./visible.ts";

/** Each page of places costs a whole search for a prefix, so after a quick first one they grow. */
const firstPageMessages = 500;
const pageMessagesMax = 32_000;

/** A removed name keeps its history, until the name is used again. */
function named(db: Database, name: string): NameRow {
  const row = db.get<NameRow>("SELECT id, kind FROM names WHERE name = ? ORDER BY removed, id DESC LIMIT 1", name);
  if (!row) throw unknownName(db, name);
  return row;
}

/** What a message must meet, and what the span that holds it must. */
function conditions(db: Database, query: LogQuery): { where: Condition[]; spans: Condition[] } {
  const [where, spans]: [Condition[], Condition[]] = [[], []];
  const about = query.about === undefined ? undefined : named(db, query.about);
  if (about?.kind === "room") where.push(["m.target = ?", about.id]);
  else if (about) {
    where.push(["? IN (m.sender, m.target)", about.id]);
    spans.push(mayHold.party(about.id));
  }
  if (query.visibleTo !== undefined) where.push(visibleTo(db, query.visibleTo));
  if (query.kind !== undefined) {
    where.push(["(SELECT kind FROM names WHERE id = m.target) = ?", query.kind === "room" ? "room" : "member"]);
  }
  if (query.since !== undefined) {
    where.push(["m.at >= ?", query.since]);
    spans.push(mayHold.since(query.since));
  }
  if (query.thread !== undefined) {
    const { thread, id } = requireHead(db, query.thread);
    where.push(["m.id = ? OR m.thread = ?", thread ?? id, thread ?? id]);
  }
  return { where, spans };
}

/** Gives a function that lists the matching places in a range, in either direction. */
export async function finder(db: Database, query: LogQuery) {
  const { where, spans } = conditions(db, query);
  const { match, literals } = parseSearch(query.search ?? "");
  for (const literal of literals) where.push(["instr(lower(m.body), lower(?))", literal]);
  if (match) {
    await updateIndex(db);
    where.push(["search MATCH ?", match]);
  }
  const [from, seq] = match
    ? ["search CROSS JOIN messages m ON m.seq = search.rowid", "search.rowid"]
    : ["messages m", "m.seq"];
  const filter = where.map(([sql]) => `AND (${sql})`).join(" ");
  const values = where.flatMap(([, ...rest]) => rest);
  return (after: number, before: number, order: "ASC" | "DESC", limit: number, offset = 0) => {
    const sql = `SELECT m.seq FROM ${from} WHERE ${seq} > ? AND ${seq} < ? ${filter} ORDER BY ${seq} ${order} LIMIT ?`;
    // A search would be made anew for each range.
    const ranges = narrow(db, [after, before], match ? [] : spans);
    let found: number[] = [];
    let skip = offset;
    if (order === "DESC") ranges.reverse();
    for (const range of ranges) {
      const rows = db.all<{ seq: number }>(`${sql} OFFSET ?`, ...range, ...values, limit - found.length, skip);
      found = found.concat(rows.map((row) => row.seq));
      if (found.length === limit || range === ranges.at(-1)) break;
      if (rows.length > 0 || skip === 0) skip = 0;
      else skip -= db.get<{ n: number }>(`SELECT count(*) AS n FROM (${sql})`, ...range, ...values, skip)?.n ?? 0;
    }
    return found;
  };
}

/** Gives a function that lists the next places that `query` matches, oldest first. */
async function pager(db: Database, query: LogQuery): Promise<(count: number) => number[]> {
  const before = query.before === undefined ? lastSeq(db) + 1 : requireHead(db, query.before).seq;
  let after = query.after === undefined ? 0 : requireHead(db, query.after).seq;
  const find = await finder(db, query);
  if (query.limit !== undefined) after = find(after, before, "DESC", 1, query.limit)[0] ?? after;
  return (count) => {
    const page = find(after, before, "ASC", count);
    after = page.at(-1) ?? after;
    return page;
  };
}

/** The places of the first `count` messages that `log` would give. */
export async function places(db: Database, query: LogQuery, count: number): Promise<number[]> {
  return (await pager(db, query))(count);
}

export async function* log(db: Database, query: LogQuery): AsyncIterable<Message> {
  const nextPage = await pager(db, query);
  for (let count = firstPageMessages; ; count = Math.min(count * 8, pageMessagesMax)) {
    const page = nextPage(count);
    for (const seq of page) {
      const message = loadMessage(db, seq);
      if (message) yield message;
    }
    if (page.length < count) return;
  }
}
