/** Messages and receipts from other machines. Each gives the members that it leaves with new mail to read. */
import { resetHops } from "../../hub/local/hops.ts";
import { insertMessage, receiptStates } from "../../hub/local/messages.ts";
import { type NameRow, systemSender } from "../../hub/local/names.ts";
import { dropOffers, revive } from "../../hub/local/receipts.ts";
import { sameName, systemName } from "../../hub/names.ts";
import type { Database } from "../../store/database.ts";
import type { Mark, MessageChange } from "../changes.ts";
import { recipient, rowFor } from "./directory.ts";

/** A well-formed change that cannot be true. */
export class ConflictError extends Error {}

function receiptOf(db: Database, seq: number, name: string): { member: number; state: number } | undefined {
  const select = "SELECT member, state FROM receipts r WHERE seq = +?";
  return (
    db.get(`${select} AND member = (SELECT id FROM names WHERE name = +? AND NOT removed)`, seq, name) ??
    db.get(`${select} AND (SELECT name = ? FROM names WHERE id = r.member)`, seq, name)
  );
}

function noteRound(db: Database, seq: number, { name, round }: Mark): void {
  if (round > 0) db.run("REPLACE INTO link_rounds VALUES (?, ?, ?)", seq, name, round);
}

function mark(db: Database, seq: number, wanted: Mark): NameRow[] {
  const receipt = receiptOf(db, seq, wanted.name);
  if (!receipt) return [];
  const change = (sql: string, ...values: number[]) =>
    db.run(`${sql} WHERE seq = ? AND member = ?`, ...values, seq, receipt.member);
  if (wanted.state === "dropped") {
    dropOffers(db, receipt.member, seq);
    change("DELETE FROM receipts");
    return [];
  }
  const sql = "SELECT round FROM link_rounds WHERE seq = ? AND member = ?";
  const round = db.get<{ round: number }>(sql, seq, wanted.name)?.round ?? 0;
  const state = receiptStates.indexOf(wanted.state);
  if ((wanted.round - round || state - receipt.state) <= 0) return [];
  noteRound(db, seq, wanted);
  if (wanted.state === "seen") dropOffers(db, receipt.member, seq);
  if (wanted.state !== "pending") {
    change("UPDATE receipts SET state = ?", state);
    return [];
  }
  const member = recipient(db, wanted.name);
  change("UPDATE receipts SET member = ?", member.id);
  revive(db, member.id, seq);
  return [member];
}

function placeOf(db: Database, id: string): { seq: number; at: number } | undefined {
  return db.get("SELECT seq, at FROM messages WHERE id = ?", id);
}

export function applyReceipt(db: Database, id: string, wanted: Mark): NameRow[] {
  const seq = placeOf(db, id)?.seq;
  return seq === undefined ? [] : mark(db, seq, wanted);
}

/** `sender` is given only if the message is new here. */
export function applyMessage(db: Database, message: MessageChange): { sender?: NameRow; owed: NameRow[] } {
  const { id, from, to, kind, key } = message;
  const known = placeOf(db, id);
  if (known && known.at !== message.at) throw new ConflictError(`another message has the id ${id}`);
  if (known) return { owed: message.receipts.flatMap((wanted) => mark(db, known.seq, wanted)) };
  if (db.get("SELECT 1 FROM link_pruned WHERE id = ?", id)) return { owed: [] };

  const marks = message.receipts.flatMap(({ state, ...rest }) => {
    if (state === "dropped") return [];
    return { ...rest, state, row: state === "pending" ? recipient(db, rest.name) : rowFor(db, "member", rest.name) };
  });
  const sender = sameName(from, systemName) ? systemSender(db) : rowFor(db, "member", from);
  const target = rowFor(db, kind === "room" ? "room" : "member", to);
  // Two machines that were apart may each have stored a message under one key. Both are mail.
  const taken = key !== null && db.get("SELECT 1 FROM messages WHERE sender = +? AND key = +?", sender.id, key);
  const seq = insertMessage(db, sender.id, target.id, taken ? { ...message, key: null } : message);
  for (const one of marks) {
    const state = receiptStates.indexOf(one.state);
    db.run("INSERT INTO receipts (seq, member, state) VALUES (?, ?, ?)", seq, one.row.id, state);
    noteRound(db, seq, one);
    if (sender.human && !one.row.human) resetHops(db, one.row.id, "person");
  }
  return { sender, owed: marks.flatMap(({ state, row }) => (state === "pending" ? [row] : [])) };
}
