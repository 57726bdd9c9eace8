import { RefusedError } from "../errors.ts";
import { exists, readLink, realPath } from "../runtime/files.ts";
import { sharedFilesystem } from "../runtime/filesystem.ts";
import { Database } from "./database.ts";

export interface StoreFormat {
  /** SQLite's `application_id`, which tells this store from any other file. */
  applicationId: number;
  /** The count of migrations. */
  version: number;
  /** Step N takes the store from version N to N + 1. A released step never changes. */
  migrations(): Promise<{ migrations: string[] }>;
}

export function refuseShared(folder: string): void {
  const type = sharedFilesystem(folder);
  if (!type) return;
  throw new RefusedError(
    `${folder} is on a shared filesystem (${type}), where SQLite's write-ahead log can lose mail`,
    {
      hint: "set BELAY_HOME to a folder on a local disk, and reach it from elsewhere with: belay hub serve",
    },
  );
}

export function refuseLink(path: string): void {
  if (readLink(path) === undefined) return;
  throw new RefusedError(`${path} is a symbolic link, which Belay does not follow`, {
    hint: "put the real one there, or set BELAY_HOME to move the whole state folder",
  });
}

/** A WAL store has none. SQLite would replay one, and some versions delete whatever file its last record names. */
function refuseJournal(path: string): void {
  if (!exists(path)) return;
  throw new RefusedError(`${path} is a rollback journal, which Belay's stores do not use`, {
    hint: "the store was left untouched: close any sqlite3 shell that has it open, or else move the journal aside",
  });
}

async function prepare(db: Database, format: StoreFormat): Promise<void> {
  // The last process to close a store has it to itself for a moment, and may have been stopped just then.
  const id = await db.whenFree(() => db.get<{ application_id: number }>("PRAGMA application_id")?.application_id);
  const version = db.get<{ user_version: number }>("PRAGMA user_version")?.user_version;
  if (id !== format.applicationId || version !== format.version) {
    await (await import("./migrate.ts")).upgrade(db, id, format);
  }
  // A copy made by `.recover` or `VACUUM INTO` has lost its mode. For any other store this does nothing.
  await db.whenFree(() => db.exec("PRAGMA journal_mode = WAL"));
}

/** Opens `file` in `folder`, making or migrating it as needed. A newer or damaged store is refused untouched. */
export async function openStore(folder: string, file: string, format: StoreFormat): Promise<Database> {
  for (const suffix of ["", "-wal", "-shm"]) refuseLink(`${folder}/${file}${suffix}`);
  refuseJournal(`${folder}/${file}-journal`);
  if (!exists(`${folder}/${file}`)) await (await import("./create.ts")).createStore(folder, file, format);
  const real = realPath(folder) ?? folder;
  refuseShared(real);
  const path = `${real}/${file}`;
  let db: Database | undefined;
  try {
    db = new Database(path);
    await prepare(db, format);
    return db;
  } catch (error) {
    db?.close();
    throw (await import("./failures.ts")).explainFailure(error, path);
  }
}
