/** Long jobs on the store. Each goes in short turns, and is left by a kill in a state that it can go on from. */
import { suspendBetweenTurns } from "../../runtime/suspend.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { pause, realMs } from "../../time.ts";

/** A turn starts no step after this long, so it is about the most that another writer waits. */
const turnMs = 40;

/** Longer than a waiting writer sleeps between its tries. */
const restMs = 10;

/** Rows that a step may change, at a few microseconds each. */
export const stepRowsMax = 1_000;

/** Calls `step`, which gives whether there is more to do, for one turn. Gives whether there still is. */
export function oneTurn(step: () => boolean): boolean {
  const end = realMs() + turnMs;
  while (step()) if (realMs() > end) return true;
  return false;
}

/** Repeats `turn` for as long as it gives true, and lets other writers in between. */
export async function takeTurns(turn: () => Promise<boolean>): Promise<void> {
  if (!(await turn())) return;
  using _suspend = suspendBetweenTurns();
  do await pause(restMs);
  while (await turn());
  // A Ctrl-Z during the last turn has yet to be heard.
  await pause(1);
}

/** Calls `step` under the write lock until it gives false. There may be a commit after any call. */
export function inTurns(db: Database, step: () => boolean): Promise<void> {
  return takeTurns(() => db.write(() => oneTurn(step), unsynced));
}

/** Calls `step` under the write lock for each of `items`, which were found without it and may have changed since. */
export async function eachInTurns<Item>(db: Database, items: Item[], step: (item: Item) => void): Promise<void> {
  if (items.length === 0) return;
  let next = 0;
  await inTurns(db, () => {
    step(items[next++] as Item);
    return next < items.length;
  });
}
