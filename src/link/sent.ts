/**
 * The entries that JetStream has acknowledged to this machine, until it has read them back. JetStream may acknowledge
 * before it syncs, and only the sender can tell that an entry which nobody has read is gone.
 */
import { crc32 } from "node:zlib";
import { type Database, unsynced } from "../store/database.ts";
import { sentWasLost } from "./gaps.ts";
import { type Batch, dequeue } from "./outbox.ts";
import { cursorOf } from "./state.ts";

export interface Sent {
  seq: number;
  bytes: Uint8Array;
}

/** Takes a batch off the queue. `sent` is its last entry, if it had anything to send. Gives what to warn of. */
export function noteSent(db: Database, batch: Batch, sent: Sent | undefined): Promise<string[]> {
  // The entry may have been read back already.
  const sql = "INSERT OR IGNORE INTO link_sent SELECT ?1, ?2 FROM link WHERE cursor < ?1";
  return db.write(() => {
    if (sent) db.run(sql, sent.seq, crc32(sent.bytes));
    return dequeue(db, batch);
  }, unsynced);
}

/** The stream has had at least this many entries. */
export function knownEnd(db: Database): number {
  const last = db.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM link_sent")?.seq;
  return Math.max(cursorOf(db), last ?? 0);
}

/** Call it inside `transact`, once the cursor has passed `entries`. One that was skipped has been reported as a gap. */
export function readBack(db: Database, cursor: number, entries: Sent[]): void {
  const due = db.all<{ seq: number; crc: number }>("SELECT seq, crc FROM link_sent WHERE seq <= ?", cursor);
  if (due.length === 0) return;
  db.run("DELETE FROM link_sent WHERE seq <= ?", cursor);
  const read = new Map(entries.map(({ seq, bytes }) => [seq, bytes]));
  const lost = due.find(({ seq, crc }) => read.has(seq) && crc32(read.get(seq) as Uint8Array) !== crc);
  if (lost) sentWasLost(db, lost.seq);
}

/** Call it inside `transact`, when the stream ends at `head`, before entries that it has acknowledged. */
export function endsShort(db: Database, head: number): void {
  const first = db.get<{ seq: number }>("SELECT seq FROM link_sent WHERE seq > ? ORDER BY seq LIMIT 1", head);
  db.run("DELETE FROM link_sent WHERE seq > ?", head);
  if (first) sentWasLost(db, first.seq);
}
