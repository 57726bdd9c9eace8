import type { Hub } from "../hub/hub.ts";
import type { Database } from "../store/database.ts";

/** A session is kept in this machine's private store, and its mail in a hub that may be elsewhere. */
export interface Stores {
  db: Database;
  hub: Hub;
}
