import type { Database } from "../../store/database.ts";
import { isWaking } from "./hops.ts";
import type { MemberRow } from "./presence.ts";
import { isQuiet, pendingMail } from "./queue.ts";
import { mayHold, narrow } from "./spans.ts";

const mail = `${pendingMail} JOIN names n ON n.id = r.member WHERE r.member = +? AND r.state = 0`;

/**
 * A member's pending mail without its quiet notices, how much of that may wake it, and when the first was sent.
 * Counting the index is many times quicker than reading each message, which is done only where a span calls for it.
 */
export function backlogOf(db: Database, { id, host }: MemberRow, hopsMax: number) {
  return db.snapshot(() => {
    const first = db.get<{ seq: number; at: number }>(
      `SELECT r.seq, m.at FROM ${mail} AND NOT ${isQuiet} ORDER BY r.seq LIMIT 1`,
      id,
    );
    if (!first) return { unread: 0, waking: 0, oldestAt: null };
    const count = "SELECT count(*) AS n FROM receipts INDEXED BY receipts_pending WHERE member = +? AND state = 0";
    let unread = db.get<{ n: number }>(`${count} AND seq >= +?`, id, first.seq)?.n ?? 0;
    let held = 0;
    // Only an agent's mail is ever quiet, or held back.
    const ranges =
      host === null ? [] : narrow(db, [first.seq - 1, Number.MAX_SAFE_INTEGER], [mayHold.unwaking(id, hopsMax)]);
    for (const range of ranges) {
      const odd = db.get(
        `SELECT total(${isQuiet}) AS quiet, total(NOT ${isQuiet} AND NOT ${isWaking}) AS held FROM ${mail}
         AND r.seq > +? AND r.seq < +?`,
        ...[hopsMax, id, ...range],
      ) as { quiet: number; held: number };
      unread -= odd.quiet;
      held += odd.held;
    }
    return { unread, waking: unread - held, oldestAt: first.at };
  });
}
