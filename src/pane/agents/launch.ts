/** How an agent was started, as the private store keeps it. */
import type { Environment } from "../../hosts/screen-profile.ts";
import type { Database } from "../../store/database.ts";
import type { PaneKey } from "../record.ts";

export interface Launch {
  /** Any wrapper, the interpreter and the program. */
  program: string[];
  args: string[];
  cwd: string;
  /** Where the system hides it, the pane's own is used. */
  env?: Environment;
}

/** Call it in a transaction. */
export function saveLaunch(db: Database, { server, pane }: PaneKey, launch: Launch | undefined): void {
  if (launch) db.run("INSERT OR REPLACE INTO pane_launches VALUES (?, ?, ?)", server, pane, JSON.stringify(launch));
  else db.run("DELETE FROM pane_launches WHERE server = ? AND pane = ?", server, pane);
}

export function loadLaunch(db: Database, { server, pane }: PaneKey): Launch | undefined {
  const row = db.get<{ launch: string }>(
    "SELECT launch FROM pane_launches WHERE server = ? AND pane = ?",
    server,
    pane,
  );
  return row && JSON.parse(row.launch);
}
