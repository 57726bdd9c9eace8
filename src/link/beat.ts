import type { Parts } from "../hub/local/parts.ts";
import { unsynced } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { answerAsk, oldestQueued } from "./outbox.ts";
import { linkRow } from "./state.ts";

/** Gives a function that shows `doctor` that the link lives, and does what waits for a quiet moment. */
export function beater({ db, bell }: Parts): (trouble: string | undefined) => Promise<void> {
  let answer: Promise<void> | undefined;
  return async (trouble) => {
    try {
      await db.write(() => db.run("UPDATE link SET beat_at = ?, trouble = ?", wallMs(), trouble ?? null), unsynced);
      const { asked, cursor, head } = linkRow(db);
      // One answer, with the latest receipts, does for all who have asked.
      if (!asked || cursor < head || oldestQueued(db) !== undefined) return;
      answer ??= answerAsk(db).finally(() => {
        answer = undefined;
      });
      await answer;
      bell.ring([]);
    } catch {
      // A store that cannot be written is reported by the parts that need it, and `doctor` sees the beat stop.
    }
  };
}
