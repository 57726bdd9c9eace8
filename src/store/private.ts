import { stateDir } from "../paths.ts";
import type { Database } from "./database.ts";
import { openStore, type StoreFormat } from "./open.ts";

export const privateFormat: StoreFormat = {
  applicationId: 0x426c7950,
  version: 2,
  migrations: () => import("./private-schema.ts"),
};

/** What Belay acts on: processes, launch records, turns and tokens. No sandbox can write it. */
export function openPrivateStore(state = stateDir()): Promise<Database> {
  return openStore(state, "private.db", privateFormat);
}
