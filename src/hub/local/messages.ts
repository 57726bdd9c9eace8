import { UnknownError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { quoted } from "../../text/escape.ts";
import { iso } from "../../time.ts";
import type { Message, Receipt, ReceiptState, TrackedMessage } from "../hub.ts";
import { batchBytesMax } from "../limits.ts";
import { addSpans, spanMessages } from "./spans.ts";

export const receiptStates: ReceiptState[] = ["pending", "delivered", "seen"];

/** A message without its body. */
export interface Head {
  seq: number;
  id: string;
  sender: number;
  target: number;
  reply_to: string | null;
  thread: string | null;
  hops: number;
  bytes: number;
}

export const headColumns = "m.seq, m.id, m.sender, m.target, m.reply_to, m.thread, m.hops, m.bytes";

export function unknownMessage(id: string): UnknownError {
  return new UnknownError(`no message has the id ${quoted(id)}`, { hint: "ids are shown by: belay hub log" });
}

export function findHead(db: Database, id: string): Head | undefined {
  return db.get(`SELECT ${headColumns} FROM messages m WHERE id = ?`, id.trim().toLowerCase());
}

export function requireHead(db: Database, id: string): Head {
  const head = findHead(db, id);
  if (!head) throw unknownMessage(id);
  return head;
}

interface Stored {
  id: string;
  at: number;
  replyTo: string | null;
  thread: string | null;
  key: string | null;
  hops: number;
  body: string;
}

/** Gives its seq. */
export function insertMessage(db: Database, sender: number, target: number, message: Stored): number {
  const { id, at, replyTo, thread, key, hops } = message;
  // Bound as text, a body would lose a leading byte order mark on Bun.
  const bytes = new TextEncoder().encode(message.body);
  const seq = db.insert(
    `INSERT INTO messages (id, at, sender, target, reply_to, thread, key, hops, bytes, body)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, CAST(? AS TEXT))`,
    ...[id, at, sender, target, replyTo, thread, key, hops, bytes.length, bytes],
  );
  if (seq % spanMessages === 0) addSpans(db);
  return seq;
}

/** The leading heads that fit in one batch, and always the first. */
export function withinBatch<Row extends { bytes: number }>(heads: Row[]): Row[] {
  let bytes = 0;
  const end = heads.findIndex((head) => {
    bytes += head.bytes;
    return bytes > batchBytesMax;
  });
  return end < 0 ? heads : heads.slice(0, end + 1);
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

interface MessageRow {
  id: string;
  at: number;
  sender: string;
  target: string;
  kind: string;
  body: Uint8Array;
  reply_to: string | null;
}

/** Undefined if it has been pruned since its head was read. */
export function loadMessage(db: Database, seq: number): Message | undefined {
  // Read as text, a body would end at its first NUL on Deno.
  const row = db.get<MessageRow>(
    `SELECT m.id, m.at, s.name AS sender, t.name AS target, t.kind, CAST(m.body AS BLOB) AS body, m.reply_to
     FROM messages m JOIN names s ON s.id = m.sender JOIN names t ON t.id = m.target WHERE m.seq = +?`,
    seq,
  );
  return (
    row && {
      id: row.id,
      at: iso(row.at),
      from: row.sender,
      to: row.target,
      kind: row.kind === "room" ? "room" : "direct",
      body: decoder.decode(row.body),
      replyTo: row.reply_to,
    }
  );
}

export function loadMessages(db: Database, heads: { seq: number }[]): Message[] {
  return heads.flatMap(({ seq }) => loadMessage(db, seq) ?? []);
}

export function receiptsOf(db: Database, seq: number): Receipt[] {
  return db
    .all<{ name: string; state: number }>(
      "SELECT n.name, r.state FROM receipts r JOIN names n ON n.id = r.member WHERE r.seq = +? ORDER BY n.name",
      seq,
    )
    .map(({ name, state }) => ({ name, state: receiptStates[state] ?? "pending" }));
}

export function loadTracked(db: Database, { seq, id }: Head): TrackedMessage {
  const message = loadMessage(db, seq);
  if (!message) throw unknownMessage(id);
  return { ...message, receipts: receiptsOf(db, seq) };
}
