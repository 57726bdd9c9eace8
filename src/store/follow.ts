import { every } from "../time.ts";
import type { Database } from "./database.ts";
import { StrandedError } from "./file.ts";

const lookMs = 250;

/** For a process that may go long without a write: on a deleted store it would miss all mail and every revocation. */
export function followStores(
  stores: Database[],
  lost: (error: StrandedError) => void,
  repeat = (look: () => void) => every(lookMs, look),
): Disposable {
  const stop = repeat(() => {
    const gone = stores.find((db) => db.stranded);
    if (gone) lost(new StrandedError(gone.path));
  });
  return { [Symbol.dispose]: stop };
}
