import { show } from "../../hub/local/history.ts";
import type { Service } from "../service.ts";
import type { Caller } from "../tokens.ts";

/** Makes an id of someone else's direct message fail exactly as one that does not exist. */
export function requireVisible({ hub }: Service, me: Caller, ids: (string | null | undefined)[]): void {
  for (const id of ids) if (typeof id === "string") show(hub.db, id, me.name);
}
