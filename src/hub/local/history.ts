import type { Database } from "../../store/database.ts";
import type { LogQuery, Message } from "../hub.ts";
import { loadMessage, requireHead } from "./messages.ts";
import { type NameRow, unknownName } from "./names.ts";
import { lastSeq } from "./queue.ts";
import { parseSearch, updateIndex } from "./search.ts";
import { type Condition, visibleTo } from "./visible.ts";

/** Each page of places costs a whole search for a prefix, so after a quick first one they grow. */
const firstPageMessages = 500;
const pageMessagesMax = 32_000;

/** A removed name keeps its history, until the name is used again. */
function about(db: Database, name: string): Condition {
  const row = db.get<NameRow>("SELECT id, kind FROM names WHERE name = ? ORDER BY removed, id DESC LIMIT 1", name);
  if (!row) throw unknownName(db, name);
  return row.kind === "room" ? ["m.target = ?", row.id] : ["? IN (m.sender, m.target)", row.id];
}

function* conditions(db: Database, query: LogQuery): Iterable<Condition> {
  if (query.about !== undefined) yield about(db, query.about);
  if (query.visibleTo !== undefined) yield visibleTo(db, query.visibleTo);
  if (query.kind !== undefined) {
    yield ["(SELECT kind FROM names WHERE id = m.target) = ?", query.kind === "room" ? "room" : "member"];
  }
  if (query.since !== undefined) yield ["m.at >= ?", query.since];
  if (query.thread !== undefined) {
    const { thread, id } = requireHead(db, query.thread);
    yield ["m.id = ? OR m.thread = ?", thread ?? id, thread ?? id];
  }
}

/** Gives a function that lists the matching places in a range, in either direction. */
export async function finder(db: Database, query: LogQuery) {
  const where = [...conditions(db, query)];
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
  return (after: number, before: number, order: "ASC" | "DESC", limit: number, offset = 0) =>
    db
      .all<{ seq: number }>(
        `SELECT m.seq FROM ${from} WHERE ${seq} > ? AND ${seq} < ? ${filter} ORDER BY ${seq} ${order} LIMIT ? OFFSET ?`,
        ...[after, before, ...values, limit, offset],
      )
      .map((row) => row.seq);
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
