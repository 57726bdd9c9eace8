import type { Config } from "../../config/load.ts";
import type { Database } from "../../store/database.ts";
import type { Bell } from "./bell.ts";
import type { Holders } from "./holders.ts";

/** What a local hub shares with its readers. */
export interface Parts {
  /** The state folder. */
  readonly state: string;
  readonly db: Database;
  readonly config: Config;
  readonly bell: Bell;
  readonly holders: Holders;
}
