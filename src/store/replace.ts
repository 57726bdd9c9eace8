/** Puts another file in a store's place, while other processes have it open or are opening it. */
import { linkSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { orUndefined } from "../errors.ts";
import { exists, readLink } from "../runtime/files.ts";
import { syncPath } from "../runtime/sync.ts";
import { pause, wallIso } from "../time.ts";
import { isDamage, markOf } from "./damage.ts";
import { Database } from "./database.ts";
import { companions } from "./file.ts";
import type { StoreFormat } from "./format.ts";
import { holdGate, placeholder } from "./gate.ts";
import { refuseNewer } from "./migrate.ts";
import { refuseStrays } from "./unsafe.ts";

/** An older Belay knows no gate. One that was opening the store has got its log open by then. */
const openingMsMax = 200;

/** Nor does an older Belay look at its files before it says "sent". These triggers make its writes fail. */
const fence = [
  ["replaced_sending", "INSERT ON messages"],
  ["replaced_marking", "UPDATE ON receipts"],
  ["replaced_joining", "INSERT ON names"],
];

function raiseFence(db: Database): void {
  const refusal = "SELECT RAISE(ABORT, 'this store was replaced by belay hub restore: start this command again')";
  for (const [name, event] of fence)
    db.exec(`CREATE TRIGGER IF NOT EXISTS ${name} BEFORE ${event} BEGIN ${refusal}; END`);
}

/** For a store that was replaced, and is to be used again. */
export function lowerFence(db: Database): void {
  for (const [name] of fence) db.exec(`DROP TRIGGER IF EXISTS ${name}`);
}

/** Gives the name under which the store's files are kept, if there were any. */
function setAside(path: string): string | null {
  const kept = `${path}.replaced-${wallIso().replace(/[-:]/g, "")}`;
  // After a restore that was cut short, they are kept already.
  const present = readLink(path) === placeholder ? [] : ["", ...companions].filter((suffix) => exists(path + suffix));
  for (const suffix of present) linkSync(path + suffix, kept + suffix);
  const link = `${path}.${crypto.randomUUID()}`;
  symlinkSync(placeholder, link);
  renameSync(link, path);
  syncPath(dirname(path));
  return present.length > 0 ? kept : null;
}

/** Gives whether the store is whole enough to be locked. Throws if another process holds the lock. */
async function canLock(db: Database, format: StoreFormat): Promise<boolean> {
  try {
    await db.write(() => refuseNewer(db, format));
    return true;
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  }
}

/** Under the write lock, so that every write either is in what is kept, or fails. */
async function setAsideLocked(old: Database): Promise<string | null> {
  let kept: string | null | undefined;
  try {
    await old.write(() => {
      orUndefined(() => old.part(() => raiseFence(old)));
      kept = setAside(old.path);
    });
  } catch (error) {
    // Only the fence is lost, as in a store that is too damaged to hold one.
    if (kept === undefined && !isDamage(error)) throw error;
  }
  return kept === undefined ? setAside(old.path) : kept;
}

/**
 * `draft` is a closed store in the same folder. `prepare` runs once nothing stands in the way, and is given the old
 * store unless that is missing or cannot be read at all. Gives where the old store is kept.
 */
export async function replaceStore(
  path: string,
  draft: string,
  format: StoreFormat,
  prepare: (old: Database | undefined) => Promise<void>,
): Promise<string | null> {
  using _gate = await holdGate(dirname(path), basename(path), "swap");
  if (readLink(path) !== placeholder) refuseStrays(path);
  // SQLite would delete the log of an empty file.
  const old = statSync(path, { throwIfNoEntry: false })?.size ? new Database(path) : undefined;
  try {
    const locked = old && (await canLock(old, format)) ? old : undefined;
    await prepare(locked);
    syncPath(draft);
    const kept = locked ? await setAsideLocked(locked) : setAside(path);
    await pause(openingMsMax);
    for (const file of [...companions.map((suffix) => path + suffix), markOf(path)]) rmSync(file, { force: true });
    // A power cut must not bring the old log back beside the new store.
    syncPath(dirname(path));
    renameSync(draft, path);
    syncPath(dirname(path));
    return kept;
  } finally {
    // SQLite sees that the file has moved, and so neither folds its log in nor deletes the new store's.
    old?.close();
  }
}
