import { existsSync, linkSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../errors.ts";
import { readLink } from "../runtime/files.ts";
import { syncPath } from "../runtime/sync.ts";
import { damaged, markOf } from "./damage.ts";
import { Draft } from "./draft.ts";
import { companions } from "./file.ts";
import type { StoreFormat } from "./format.ts";
import { holdGate } from "./gate.ts";
import { migrate } from "./migrate.ts";
import { refuseShared } from "./unsafe.ts";

function nearestExisting(folder: string): string {
  return existsSync(folder) ? folder : nearestExisting(dirname(folder));
}

export function makeFolder(folder: string): void {
  refuseShared(nearestExisting(folder));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** What a store that was moved aside has left. A process that still has that one open goes on using these. */
function leftovers(path: string): string[] {
  const found = [...companions.map((suffix) => path + suffix), markOf(path)].filter((file) => existsSync(file));
  const logged = statSync(`${path}-wal`, { throwIfNoEntry: false })?.size;
  // Looked at last, since another first run may make all of them at any moment.
  if (existsSync(path) || readLink(path) !== undefined) return [];
  // It may hold mail, and SQLite would apply it to the new store or discard it.
  if (logged) throw damaged(path, "it is missing, but its write-ahead log is still there");
  return found;
}

/**
 * Builds the store under another name and links it into place, so that of many first runs at once exactly one wins,
 * and an empty or half-made file under the real name can only mean damage.
 */
export async function createStore(folder: string, file: string, format: StoreFormat): Promise<void> {
  const path = `${folder}/${file}`;
  makeFolder(folder);
  const { migrations, onCreation } = await format.migrations();
  using draft = new Draft(path);
  await draft.use(async (db) => {
    db.exec(`PRAGMA application_id = ${format.applicationId}`);
    await migrate(db, migrations);
    if (onCreation) await db.write(() => onCreation(db));
    db.exec("PRAGMA journal_mode = WAL");
  });
  const littered = leftovers(path).length > 0;
  using _gate = await holdGate(folder, file, littered ? "swap" : "open");
  if (littered) for (const leftover of leftovers(path)) rmSync(leftover, { force: true });
  try {
    linkSync(draft.path, path);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  syncPath(folder);
  syncPath(dirname(folder));
}
