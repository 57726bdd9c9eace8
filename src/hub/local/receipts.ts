import { UnknownError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import type { Offer, Receipt } from "../hub.ts";
import { offersMax } from "../limits.ts";
import { inheritHops } from "./hops.ts";
import { findHead, type Head, headColumns, receiptStates, requireHead } from "./messages.ts";
import type { NameRow } from "./names.ts";

function stateOf(db: Database, member: number, seq: number): number | undefined {
  return db.get<{ state: number }>("SELECT state FROM receipts WHERE seq = ? AND member = ?", seq, member)?.state;
}

function advance(db: Database, member: number, heads: Head[], state: 1 | 2): void {
  const fresh = heads.filter(({ seq }) => stateOf(db, member, seq) === 0);
  for (const { seq } of heads) {
    db.run("UPDATE receipts SET state = ? WHERE seq = ? AND member = ? AND state < ?", state, seq, member, state);
  }
  inheritHops(db, member, fresh);
}

export function lastRevival(db: Database, member: number): number {
  const sql = "SELECT max(revived) AS last FROM receipts WHERE member = +? AND revived IS NOT NULL";
  return db.get<{ last: number | null }>(sql, member)?.last ?? 0;
}

export function revive(db: Database, member: number, seq: number): void {
  // The clock keeps the order rising even after earlier revivals are pruned.
  const revived = Math.max(wallMs(), lastRevival(db, member) + 1);
  db.run("UPDATE receipts SET state = 0, revived = ? WHERE seq = ? AND member = ?", revived, seq, member);
}

export function dropOffers(db: Database, member: number, seq: number): void {
  db.run("DELETE FROM offers WHERE member = ? AND seq = ?", member, seq);
}

function closeOffers(db: Database, member: number, seq: number): void {
  db.run("UPDATE offers SET open = 0 WHERE member = ? AND seq = ?", member, seq);
}

/** Marks what a reader took. No marker is awaited for a message that it did not offer. */
export function markTaken(db: Database, member: number, heads: Head[], offered: Set<string>): void {
  advance(db, member, heads, 1);
  if (!db.get("SELECT 1 FROM offers WHERE member = ? LIMIT 1", member)) return;
  for (const { id, seq } of heads) if (!offered.has(id)) closeOffers(db, member, seq);
}

/** Moves mail to `delivered` or back to `pending` on its recipient's word. */
export function markByHand(db: Database, member: NameRow, ids: string[], to: "delivered" | "pending") {
  const heads = ids.map((id) => requireHead(db, id));
  for (const { id, seq } of heads) {
    if (stateOf(db, member.id, seq) === undefined) {
      throw new UnknownError(`message ${id} is not ${member.name}'s mail`, {
        hint: "check the id, and the name after --as",
      });
    }
    dropOffers(db, member.id, seq);
    if (to === "pending" && stateOf(db, member.id, seq) !== 0) revive(db, member.id, seq);
  }
  if (to === "delivered") advance(db, member.id, heads, 1);
  return heads.map(({ id, seq }): Receipt & { id: string } => ({
    id,
    name: member.name,
    state: receiptStates[stateOf(db, member.id, seq) ?? 0] ?? to,
  }));
}

export function recordOffers(db: Database, member: number, offers: Offer[]): void {
  for (const { id, marker, session, via } of offers) {
    const seq = findHead(db, id)?.seq;
    if (seq === undefined || stateOf(db, member, seq) !== 0) continue;
    // An offer that is still open on pending mail never reached the host, and does not count as an attempt.
    db.run("DELETE FROM offers WHERE member = ? AND seq = ? AND open", member, seq);
    db.run("INSERT OR REPLACE INTO offers VALUES (?, ?, ?, ?, ?, ?, 1)", member, seq, marker, session, via, wallMs());
  }
}

export function unconfirmed(db: Database, member: number): (Offer & { at: number })[] {
  return db
    .all<Offer & { at: number }>(
      `SELECT m.id, o.marker, o.session, o.via, o.at FROM offers o CROSS JOIN receipts r USING (seq, member)
       JOIN messages m USING (seq) WHERE o.member = ? AND o.open AND r.state = 1 ORDER BY o.seq`,
      member,
    )
    .map((offer) => ({ ...offer }));
}

function carriedBy(db: Database, member: number, markers: string[]): (Head & { open: number })[] {
  return db.all(
    `SELECT ${headColumns}, max(o.open) AS open FROM offers o CROSS JOIN messages m USING (seq)
     WHERE o.member = ? AND o.marker IN (SELECT value FROM json_each(?)) GROUP BY o.seq ORDER BY o.seq`,
    member,
    JSON.stringify(markers),
  );
}

export function confirm(db: Database, member: number, markers: string[]): string[] {
  const heads = carriedBy(db, member, markers);
  advance(db, member, heads, 2);
  for (const { seq } of heads) dropOffers(db, member, seq);
  return heads.map(({ id }) => id);
}

export function redeliver(db: Database, member: number, markers: string[]): string[] {
  return carriedBy(db, member, markers).flatMap(({ id, seq, open }) => {
    if (!open || stateOf(db, member, seq) !== 1) return [];
    // Closed offers stay: they count the attempts, and a marker that shows late still proves arrival.
    closeOffers(db, member, seq);
    const sql = "SELECT count(*) AS attempts FROM offers WHERE member = ? AND seq = ?";
    if ((db.get<{ attempts: number }>(sql, member, seq)?.attempts ?? 0) >= offersMax) return [];
    revive(db, member, seq);
    return [id];
  });
}
