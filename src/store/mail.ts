import { mailDir } from "../paths.ts";
import type { Database } from "./database.ts";
import type { StoreFormat } from "./format.ts";
import { openStore } from "./open.ts";
import { refuseLink } from "./unsafe.ts";

export const mailFormat: StoreFormat = {
  applicationId: 0x426c794d,
  version: 1,
  migrations: async () => ({
    ...(await import("./mail-schema.ts")),
    onCreation: (await import("./origin.ts")).recordOrigin,
  }),
};

/** Names, rooms, messages and receipts. Sandboxes can write it, so nothing in it is run, signalled or opened. */
export async function openMailStore(state?: string): Promise<Database> {
  refuseLink(mailDir(state));
  return openStore(mailDir(state), "mail.db", mailFormat);
}
