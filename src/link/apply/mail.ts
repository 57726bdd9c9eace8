/** Messages and receipts from other machines. Each gives the members that it leaves with new mail to read. */
import { renewReplyClaims } from "../../hub/local/claims.ts";
import { resetHops } from "../../hub/local/hops.ts";
import { insertMessage, receiptStates } from "../../hub/local/messages.ts";
import { type NameRow, systemSender } from "../../hub/local/names.ts";
import { sameName, systemName } from "../../hub/names.ts";
import type { Database } from "../../store/database.ts";
import type { Mark, MessageChange } from "../changes.ts";
import { recipient, rowFor } from "./directory.ts";
import { mark, noteRound, type Place, receiptOf, roundOf, sayMark } from "./marks.ts";

/** A well-formed change that cannot be true. */
export class ConflictError extends Error {}

function placeOf(db: Database, id: string): (Place & { at: number }) | undefined {
  return db.get("SELECT id, seq, at FROM messages WHERE id = ?", id);
}

export function applyReceipt(db: Database, id: string, wanted: Mark): NameRow[] {
  const place = placeOf(db, id);
  return place ? mark(db, place, wanted) : [];
}

const isPending = ({ state }: Mark) => state === "pending";

/** A machine that sends a message again as unread may have missed its marks, and is told them. */
function correct(db: Database, { id, seq }: Place, receipts: Mark[]): void {
  db.run("INSERT OR IGNORE INTO link_adopted SELECT ?1 FROM link WHERE ?1 <= since", seq);
  for (const { name } of receipts.filter(isPending)) {
    const state = receiptStates[receiptOf(db, seq, name)?.state ?? 0] ?? "pending";
    if (state !== "pending") sayMark(db, id, { name, state, round: roundOf(db, id, name) });
  }
}

/** A message was pruned only once all had read it, so it is owed now only to those for whom it was requeued since. */
function sincePruning(db: Database, id: string, heard: Mark, echo: boolean): Mark {
  const round = roundOf(db, id, heard.name);
  if (heard.round > round || (heard.round === round && !isPending(heard))) return heard;
  const read = { name: heard.name, round, state: "delivered" } as const;
  if (isPending(heard) && !echo) sayMark(db, id, read);
  return read;
}

/** `echo` is true of this machine's own words. `sender` is given only if the message is new here. */
export function applyMessage(
  db: Database,
  message: MessageChange,
  echo: boolean,
): { sender?: NameRow; owed: NameRow[] } {
  const { id, receipts } = message;
  const known = placeOf(db, id);
  if (known) {
    if (known.at !== message.at) throw new ConflictError(`another message has the id ${id}`);
    const owed = receipts.flatMap((wanted) => mark(db, known, wanted));
    if (!echo) correct(db, known, receipts);
    return { owed };
  }
  if (!db.get("SELECT 1 FROM link_pruned WHERE id = ?", id)) return store(db, message, receipts);
  const marks = receipts.map((heard) => sincePruning(db, id, heard, echo));
  return marks.some(isPending) ? store(db, message, marks) : { owed: [] };
}

function store(db: Database, message: MessageChange, receipts: Mark[]) {
  const { id, from, to, kind, key } = message;
  const marks = receipts.flatMap(({ state, ...rest }) => {
    if (state === "dropped") return [];
    return { ...rest, state, row: state === "pending" ? recipient(db, rest.name) : rowFor(db, "member", rest.name) };
  });
  const sender = sameName(from, systemName) ? systemSender(db) : rowFor(db, "member", from);
  const target = rowFor(db, kind === "room" ? "room" : "member", to);
  // Two machines that were apart may each have stored a message under one key. Both are mail.
  const taken = key !== null && db.get("SELECT 1 FROM messages WHERE sender = +? AND key = +?", sender.id, key);
  const seq = insertMessage(db, sender.id, target.id, taken ? { ...message, key: null } : message);
  if (message.replyTo) renewReplyClaims(db, message.replyTo);
  for (const one of marks) {
    const state = receiptStates.indexOf(one.state);
    db.run("INSERT INTO receipts (seq, member, state) VALUES (?, ?, ?)", seq, one.row.id, state);
    noteRound(db, id, one);
    if (sender.human && !one.row.human) resetHops(db, one.row.id, "person");
  }
  return { sender, owed: marks.flatMap(({ state, row }) => (state === "pending" ? [row] : [])) };
}
