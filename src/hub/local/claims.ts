/**
 * A claim covers all of one sender's mail for a name, not single messages. That keeps a second reader from giving a
 * sender's later message before the earlier one that the first reader holds.
 */
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { claimMs } from "../limits.ts";
import type { Parts } from "./parts.ts";

interface ClaimRow {
  sender: number;
  holder: number;
  at: number;
  awaited: string | null;
  /** When the latest reply to `awaited` was sent. */
  replied_at: number | null;
}

export interface Claimed {
  senders: number[];
  /** Messages whose replies a waiting `send` will take. */
  awaited: string[];
}

const othersClaims = `SELECT sender, holder, at, awaited, (
    SELECT max(r.at) FROM messages q JOIN messages r ON r.thread = coalesce(q.thread, q.id) AND r.reply_to = q.id
    WHERE q.id = awaited
  ) AS replied_at FROM claims WHERE member = ? AND reader != ?`;

const isFresh = (at: number | null) => at !== null && Math.abs(wallMs() - at) < claimMs;

/** What other readers' live claims hide from `reader`. A claim on replies starts to lapse when one comes. */
export function claimedByOthers({ db, holders }: Parts, member: number, reader: number): Claimed {
  const live = db
    .all<ClaimRow>(othersClaims, member, reader)
    .filter(({ holder, at, replied_at }) => (isFresh(at) || isFresh(replied_at)) && holders.isAlive(holder));
  return {
    senders: live.flatMap(({ sender, awaited }) => (awaited ? [] : [sender])),
    awaited: live.flatMap(({ awaited }) => awaited ?? []),
  };
}

export function claim({ db, holders }: Parts, member: number, reader: number, senders: Iterable<number>): void {
  for (const sender of senders) {
    // The claim of a reader that died or stalled is replaced.
    db.run("DELETE FROM claims WHERE member = ? AND sender = ?", member, sender);
    db.run("INSERT INTO claims VALUES (?, ?, ?, ?, ?, NULL)", member, reader, sender, holders.own(), wallMs());
  }
}

/** A claim on replies has no sender. Its `sender` column is this under `--or-final`, and otherwise 0. */
export const endsWithFinal = -1;

export function awaitReplies(
  { db, holders }: Parts,
  member: number,
  reader: number,
  id: string,
  orFinal = false,
): void {
  const sender = orFinal ? endsWithFinal : 0;
  db.run("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?)", member, reader, sender, holders.own(), wallMs(), id);
}

/** For a reply from another machine, whose own time says nothing of when it came. */
export function renewReplyClaims(db: Database, id: string): void {
  db.run("UPDATE claims SET at = ? WHERE awaited = ?", wallMs(), id);
}

export function release({ db }: Parts, member: number, reader: number, keptSenders: number[] = []): void {
  db.run(
    "DELETE FROM claims WHERE member = ? AND reader = ? AND sender NOT IN (SELECT value FROM json_each(?))",
    member,
    reader,
    JSON.stringify(keptSenders),
  );
}

/** Forgets the claims and streams of dead processes. */
export function sweepDead({ db, holders }: Parts): void {
  for (const { holder } of db.all<{ holder: number }>("SELECT holder FROM claims UNION SELECT holder FROM streams")) {
    if (holders.isAlive(holder)) continue;
    db.run("DELETE FROM claims WHERE holder = ?", holder);
    db.run("DELETE FROM streams WHERE holder = ?", holder);
  }
  holders.sweep();
}
