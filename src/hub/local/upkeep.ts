import type { Database } from "../../store/database.ts";
import { elapsedMs, pause } from "../../time.ts";

/** Long upkeep holds the write lock for about this long, then stands back so that no sender starves. */
const upkeepTurnMs = 200;
const upkeepRestMs = 30;

/** Calls `step`, which gives whether there is more to do, until there is not. */
export async function inTurns(db: Database, step: () => boolean): Promise<void> {
  const turn = () => {
    const start = elapsedMs();
    while (elapsedMs() - start < upkeepTurnMs) if (!step()) return false;
    return true;
  };
  while (await db.write(turn, { synced: false })) await pause(upkeepRestMs);
}
