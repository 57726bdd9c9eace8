import { BelayError } from "../errors.ts";
import { inodeOf } from "../runtime/files.ts";
import { every } from "../time.ts";

const lookMs = 250;

/** A server or link on a deleted store would accept mail that no local command can read, and miss every revocation. */
export function followStores(paths: string[], lost: (error: BelayError) => void): Disposable {
  const inodes = paths.map((path) => inodeOf(path));
  const cancel = every(lookMs, () => {
    try {
      const path = paths.find((path, index) => inodeOf(path) !== inodes[index]);
      if (path) lost(new BelayError(`${path} was deleted or replaced`, { hint: "run the command again" }));
    } catch {
      // A folder that cannot be looked into proves nothing about the files that are open.
    }
  });
  return { [Symbol.dispose]: cancel };
}
