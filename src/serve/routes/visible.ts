import { requireVisible } from "../../hub/local/history.ts";
import type { Basics } from "../api/route.ts";
import type { Caller } from "../tokens.ts";

/** For every id that a request names, since the hub itself looks them up as nobody in particular. */
export function checkIds({ hub }: Basics, me: Caller, ids: (string | null | undefined)[]): void {
  for (const id of ids) if (typeof id === "string") requireVisible(hub.db, id, me.name);
}
