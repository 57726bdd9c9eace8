import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { presenceMs } from "../limits.ts";
import { sweepDead } from "./claims.ts";
import { firstUnsent } from "./linked.ts";
import type { Parts } from "./parts.ts";
import { lastSeq } from "./queue.ts";
import { unindex } from "./search.ts";
import { inTurns } from "./upkeep.ts";

const batchMessages = 200;

async function deleteHistory(db: Database, before: number): Promise<number> {
  let deleted = 0;
  let afterSeq = 0;
  const beforeSeq = db.snapshot(() => firstUnsent(db) ?? lastSeq(db) + 1);
  await inTurns(db, () => {
    // Mail whose arrival a host has yet to show may still come again, so it is owed too.
    const old = db.all<{ seq: number }>(
      `SELECT seq FROM messages m WHERE seq > ? AND seq < ? AND at <= ? AND NOT EXISTS (
         SELECT 1 FROM receipts r WHERE r.seq = m.seq AND (r.state = 0
           OR EXISTS (SELECT 1 FROM offers o WHERE o.member = r.member AND o.seq = r.seq AND o.open))
       ) ORDER BY seq LIMIT ?`,
      afterSeq,
      beforeSeq,
      before,
      batchMessages,
    );
    for (const { seq } of old) {
      unindex(db, seq);
      db.run("DELETE FROM offers WHERE seq = ? AND member IN (SELECT member FROM receipts WHERE seq = ?)", seq, seq);
      db.run("DELETE FROM receipts WHERE seq = ?", seq);
      db.run("DELETE FROM messages WHERE seq = ?", seq);
      afterSeq = seq;
    }
    deleted += old.length;
    return old.length === batchMessages;
  });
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
