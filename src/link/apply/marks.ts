/** Receipts from other machines. A later round beats any state of an earlier one, and within a round states only advance. */
import { receiptStates } from "../../hub/local/messages.ts";
import type { NameRow } from "../../hub/local/names.ts";
import { dropOffers, revive } from "../../hub/local/receipts.ts";
import type { Database } from "../../store/database.ts";
import type { Mark } from "../changes.ts";
import { recipient } from "./directory.ts";

export interface Place {
  id: string;
  seq: number;
}

export function receiptOf(db: Database, seq: number, name: string): { member: number; state: number } | undefined {
  const select = "SELECT member, state FROM receipts r WHERE seq = +?";
  return (
    db.get(`${select} AND member = (SELECT id FROM names WHERE name = +? AND NOT removed)`, seq, name) ??
    db.get(`${select} AND (SELECT name = ? FROM names WHERE id = r.member)`, seq, name)
  );
}

export function roundOf(db: Database, id: string, name: string): number {
  return db.get<{ round: number }>("SELECT round FROM link_rounds WHERE id = ? AND member = ?", id, name)?.round ?? 0;
}

export function noteRound(db: Database, id: string, { name, round }: Mark): void {
  if (round > 0) db.run("REPLACE INTO link_rounds VALUES (?, ?, ?)", id, name, round);
}

export function sayMark(db: Database, id: string, { name, state, round }: Mark): void {
  const sql = "INSERT INTO link_queue (about, name, member, value, stamp) VALUES ('receipt', ?, ?, ?, ?)";
  db.run(sql, id, name, state, round);
}

/** Gives the member, if it is left with the message to read again. */
export function mark(db: Database, { id, seq }: Place, wanted: Mark): NameRow[] {
  const receipt = receiptOf(db, seq, wanted.name);
  if (!receipt) return [];
  const change = (sql: string, ...values: number[]) =>
    db.run(`${sql} WHERE seq = ? AND member = ?`, ...values, seq, receipt.member);
  if (wanted.state === "dropped") {
    dropOffers(db, receipt.member, seq);
    change("DELETE FROM receipts");
    return [];
  }
  const round = roundOf(db, id, wanted.name);
  const state = receiptStates.indexOf(wanted.state);
  if ((wanted.round - round || state - receipt.state) <= 0) return [];
  noteRound(db, id, wanted);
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
