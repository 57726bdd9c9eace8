import { orUndefined } from "../errors.ts";
import { stateDir } from "../paths.ts";
import type { Database } from "./database.ts";
import type { StoreFormat } from "./format.ts";
import { openStore } from "./open.ts";

export const privateFormat: StoreFormat = {
  applicationId: 0x426c7950,
  version: 2,
  migrations: () => import("./private-schema.ts"),
};

/** What Belay acts on: processes, launch records, turns and tokens. No sandbox can write it. */
export async function openPrivateStore(state = stateDir()): Promise<Database> {
  const db = await openStore(state, "private.db", privateFormat);
  // It holds the environments of running agents, which must not stay behind in free pages.
  db.exec("PRAGMA secure_delete = ON");
  return db;
}

/** Empties the log, which still has what was deleted. If another process is in the way, the last to close does so. */
export function eraseDeleted(db: Database): void {
  orUndefined(() => db.exec("PRAGMA wal_checkpoint(TRUNCATE)"));
}
