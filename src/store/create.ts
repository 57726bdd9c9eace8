import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../errors.ts";
import { Database } from "./database.ts";
import { damaged } from "./failures.ts";
import { migrate } from "./migrate.ts";
import { refuseShared, type StoreFormat } from "./open.ts";

function nearestExisting(folder: string): string {
  return existsSync(folder) ? folder : nearestExisting(dirname(folder));
}

function syncFolder(folder: string): void {
  const fd = openSync(folder, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/**
 * Builds the store under another name and links it into place, so that of many first runs at once exactly one wins,
 * and an empty or half-made file under the real name can only mean damage.
 */
export async function createStore(folder: string, file: string, format: StoreFormat): Promise<void> {
  const path = `${folder}/${file}`;
  // A log with no store beside it may hold mail, and SQLite would apply it to the new store or discard it.
  if (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size && !existsSync(path)) {
    throw damaged(path, "it is missing, but its write-ahead log is still there");
  }
  refuseShared(nearestExisting(folder));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = `${realpathSync(folder)}/${file}.${crypto.randomUUID()}`;
  const { migrations } = await format.migrations();
  try {
    closeSync(openSync(draft, "wx", 0o600));
    const db = new Database(draft);
    try {
      db.exec(`PRAGMA application_id = ${format.applicationId}`);
      await migrate(db, migrations);
      db.exec("PRAGMA journal_mode = WAL");
    } finally {
      db.close();
    }
    linkSync(draft, path);
    syncFolder(folder);
    syncFolder(dirname(folder));
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  } finally {
    for (const suffix of ["", "-journal", "-wal", "-shm"]) {
      if (existsSync(draft + suffix)) rmSync(draft + suffix);
    }
  }
}
