import { RefusedError } from "../errors.ts";
import { damaged } from "./damage.ts";
import type { Database } from "./database.ts";
import type { Migration, StoreFormat } from "./format.ts";

function versionOf(db: Database): number {
  return db.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
}

/** Applies the missing steps in order, each in a transaction of its own. */
export async function migrate(db: Database, migrations: Migration[]): Promise<void> {
  for (const [index, step] of migrations.entries()) {
    // Checked under the write lock, since another process may be migrating too.
    await db.write(() => {
      if (versionOf(db) !== index) return;
      if (typeof step === "string") db.exec(step);
      else step(db);
      db.exec(`PRAGMA user_version = ${index + 1}`);
    });
  }
}

export function refuseNewer(db: Database, format: StoreFormat, shown = db.path): void {
  const version = versionOf(db);
  if (version > format.version) {
    throw new RefusedError(`${shown} has format ${version}, newer than this Belay's ${format.version}`, {
      hint: "it was left untouched: upgrade Belay, or set BELAY_HOME to another folder",
    });
  }
}

/** Refuses a store that no steps can bring to this format. */
export async function stepsFor(db: Database, applicationId: number | undefined, format: StoreFormat) {
  refuseNewer(db, format);
  if (applicationId !== format.applicationId || versionOf(db) < 1)
    throw damaged(db.path, "it is empty, or not Belay's");
  return (await format.migrations()).migrations;
}
