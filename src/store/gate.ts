/**
 * SQLite opens a store's three files by name, one after another. Were they swapped meanwhile, it would pair one store
 * with another's log. So opening holds a shared lock on the folder, and swapping an exclusive one.
 */
import { tryLockFolder } from "../runtime/lock.ts";
import { busy, LockQueue } from "./waiting.ts";

export function holdGate(folder: string, file: string, purpose: "open" | "swap"): Promise<Disposable> {
  return new LockQueue(`${folder}/${file}`).run(() => {
    const lock = tryLockFolder(folder, { alone: purpose === "swap" });
    if (!lock) throw busy;
    return { [Symbol.dispose]: lock.release };
  });
}

/** While its files are swapped, a store's name is a link to this, which no release of Belay follows. */
export const placeholder = "being-restored";
