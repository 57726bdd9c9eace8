import { RefusedError } from "../errors.ts";
import { readLink, realPath } from "../runtime/files.ts";
import { statOf } from "../runtime/stat.ts";
import { Database } from "./database.ts";
import { StoreFile, StrandedError } from "./file.ts";
import type { StoreFormat } from "./format.ts";
import { holdGate, placeholder } from "./gate.ts";
import { refuseShared, refuseStrays } from "./unsafe.ts";

async function prepare(db: Database, file: StoreFile, format: StoreFormat): Promise<void> {
  // The last process to close a store has it to itself for a moment, and may have been stopped just then.
  const id = await db.whenFree(() => db.get<{ application_id: number }>("PRAGMA application_id")?.application_id);
  const version = db.get<{ user_version: number }>("PRAGMA user_version")?.user_version;
  if (id !== format.applicationId || version !== format.version) {
    const [{ migrate, stepsFor }, { migrateAmidTeam }] = await Promise.all([
      import("./migrate.ts"),
      import("./amid-team.ts"),
    ]);
    const steps = await stepsFor(db, id, format);
    await migrateAmidTeam(db.path, () => migrate(db, steps));
  }
  // A copy made by `.recover` or `VACUUM INTO` has lost its mode. For any other store this does nothing.
  // The read after it opens the log.
  await db.whenFree(() => db.exec("PRAGMA journal_mode = WAL; PRAGMA user_version"));
  file.opened(db.get<{ page_size: number }>("PRAGMA page_size")?.page_size ?? 1);
  db.check();
}

/** Undefined if there is no such store. */
async function openExisting(folder: string, name: string, format: StoreFormat): Promise<Database | undefined> {
  using _gate = await holdGate(folder, name, "open");
  const named = `${folder}/${name}`;
  if (readLink(named) === placeholder) {
    throw new RefusedError(`the restore of ${named} was cut short`, {
      hint: `run belay hub restore again. The store from before it is kept as ${name}.replaced-TIME`,
    });
  }
  refuseStrays(named);
  if (statOf(named) === "missing") return undefined;
  const real = realPath(folder) ?? folder;
  refuseShared(real);
  const path = `${real}/${name}`;
  const file = new StoreFile(named);
  // Before connecting, since closing a connection folds the log into the file.
  file.check();
  let db: Database | undefined;
  try {
    db = new Database(path, file);
    await prepare(db, file, format);
    return db;
  } catch (error) {
    // SQLite takes files that are moved while it opens them for a fault of the disk. Closing may delete the log.
    const { stranded } = file;
    db?.close();
    if (stranded) throw new StrandedError(named);
    throw (await import("./failures.ts")).explainFailure(error, path);
  }
}

/** Opens the store `name` in `folder`, making or migrating it as needed. A newer or damaged one is refused untouched. */
export async function openStore(folder: string, name: string, format: StoreFormat): Promise<Database> {
  for (;;) {
    const db = await openExisting(folder, name, format).catch(async (error) => {
      // Nothing has been stored yet, and the cause may have passed.
      if (!(error instanceof StrandedError || error instanceof (await import("./failures.ts")).DiskError)) throw error;
      return openExisting(folder, name, format);
    });
    if (db) return db;
    await (await import("./create.ts")).createStore(folder, name, format);
  }
}
