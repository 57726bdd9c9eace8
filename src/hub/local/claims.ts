/**
 * A claim covers all of one sender's mail for a name, not single messages. That keeps a second reader from giving a
 * sender's later message before the earlier one that the first reader holds.
 */
import { wallMs } from "../../time.ts";
import { claimMs } from "../limits.ts";
import type { Parts } from "./parts.ts";

interface ClaimRow {
  sender: number;
  holder: number;
  at: number;
  awaited: string | null;
}

export interface Blocked {
  senders: number[];
  /** Messages whose replies a waiting `send` will take. */
  awaited: string[];
}

/** What other readers' live claims hide from `reader`. */
export function blockedFor({ db, holders }: Parts, member: number, reader: number): Blocked {
  const live = db
    .all<ClaimRow>("SELECT sender, holder, at, awaited FROM claims WHERE member = ? AND reader != ?", member, reader)
    .filter(({ holder, at, awaited }) => (awaited || Math.abs(wallMs() - at) < claimMs) && holders.isAlive(holder));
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

export function awaitReplies({ db, holders }: Parts, member: number, reader: number, id: string): void {
  db.run("INSERT INTO claims VALUES (?, ?, 0, ?, ?, ?)", member, reader, holders.own(), wallMs(), id);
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
