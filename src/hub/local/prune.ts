import { type Database, unsynced } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { presenceMs } from "../limits.ts";
import { hasTasks } from "../tasks/glance.ts";
import { pruneTasks } from "../tasks/prune.ts";
import { sweepDead } from "./claims.ts";
import { firstUnsent } from "./linked.ts";
import type { Parts } from "./parts.ts";
import { lastSeq } from "./queue.ts";
import { unindex } from "./search.ts";
import { pruneSpans } from "./spans.ts";
import { eachInTurns } from "./upkeep.ts";

/** Looking for this many takes no lock, and little memory. */
const lookMessagesMax = 50_000;

/** Mail whose arrival a host has yet to show may still come again, so it is owed too. */
const isOwed = `EXISTS (SELECT 1 FROM receipts r WHERE r.seq = m.seq AND (r.state = 0
  OR EXISTS (SELECT 1 FROM offers o WHERE o.member = r.member AND o.seq = r.seq AND o.open)))`;

/** Gives whether it did, which it does not if the message has been requeued since it was found. */
function deleteMessage(db: Database, seq: number): boolean {
  if (!db.get(`SELECT 1 FROM messages m WHERE seq = +? AND NOT ${isOwed}`, seq)) return false;
  // A task that is kept keeps its mail.
  if (hasTasks(db) && db.get("SELECT 1 FROM messages JOIN task_events USING (id) WHERE seq = ?", seq)) return false;
  unindex(db, seq);
  db.run("DELETE FROM offers WHERE seq = ? AND member IN (SELECT member FROM receipts WHERE seq = ?)", seq, seq);
  db.run("DELETE FROM receipts WHERE seq = ?", seq);
  db.run("DELETE FROM messages WHERE seq = ?", seq);
  return true;
}

async function deleteHistory(db: Database, before: number): Promise<number> {
  if (hasTasks(db)) await pruneTasks(db, before);
  const beforeSeq = db.snapshot(() => firstUnsent(db) ?? lastSeq(db) + 1);
  const sql = `SELECT seq FROM messages m WHERE seq > ? AND seq < ? AND at <= ? AND NOT ${isOwed} ORDER BY seq LIMIT ?`;
  let deleted = 0;
  for (let afterSeq: number | undefined = 0; afterSeq !== undefined; ) {
    const old: { seq: number }[] = db.all(sql, afterSeq, beforeSeq, before, lookMessagesMax);
    await eachInTurns(db, old, ({ seq }) => {
      if (deleteMessage(db, seq)) deleted++;
    });
    afterSeq = old[lookMessagesMax - 1]?.seq;
  }
  if (deleted > 0) await db.write(() => pruneSpans(db), unsynced);
  return deleted;
}

export async function prune(parts: Parts, { staleMs, olderThanMs }: { staleMs?: number; olderThanMs?: number }) {
  const { db } = parts;
  const expired = await db.write(() => {
    sweepDead(parts);
    const sql =
      "UPDATE names SET seen_at = NULL WHERE seen_at <= ? AND NOT removed AND id NOT IN (SELECT member FROM streams)";
    return db.run(sql, wallMs() - (staleMs ?? presenceMs));
  });
  return { expired, deleted: olderThanMs === undefined ? 0 : await deleteHistory(db, wallMs() - olderThanMs) };
}
