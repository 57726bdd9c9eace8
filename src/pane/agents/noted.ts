/** An agent's first hook saves how it was started, in case it dies before any check has seen it. */

import type { Session } from "../../agents/sessions.ts";
import { ancestry } from "../../process/ancestry.ts";
import { isVacant } from "../../process/identity.ts";
import { ProcessTable } from "../../process/table.ts";
import type { Database } from "../../store/database.ts";
import { serverPid } from "../tmux/listing.ts";
import { ownServer } from "../tmux/variable.ts";
import { type Discovered, discover } from "./discover.ts";
import { Kinds } from "./kinds.ts";
import type { Launch } from "./launch.ts";
import { findOccupant } from "./occupant.ts";

/** Call it from a hook of the session. Gives the launch, if it can be repeated. */
export async function saveLaunch(db: Database, { run, host, pane, owner }: Session): Promise<Launch | undefined> {
  const server = ownServer()?.pid ?? Number.NaN;
  const ancestors = ancestry();
  const root = ancestors.find(({ ppid }) => ppid === server);
  const table = new ProcessTable(ancestors);
  const kinds = new Kinds().knowing([[owner ?? "", { host }]]);
  const occupant = root && findOccupant({ pid: root.pid, exit: undefined }, table, kinds);
  const seen = root && occupant && discover(occupant, root.pid, table);
  // One that runs under another agent is not the pane's.
  if (!seen?.agent.processes.includes(owner ?? "")) return undefined;
  const save = () => {
    // No check will come for the panes of a server that has gone, and their environments should not lie about.
    for (const row of db.all<{ server: number }>("SELECT DISTINCT server FROM noted_launches")) {
      if (isVacant(row.server)) db.run("DELETE FROM noted_launches WHERE server = ?", row.server);
    }
    db.run("INSERT OR REPLACE INTO noted_launches VALUES (?, ?, ?, ?)", server, pane, run, JSON.stringify(seen));
  };
  await db.write(save, { synced: false });
  return seen.agent.refusal ? undefined : seen.launch;
}

/** The panes of that server whose last agent has saved its launch and has not quit. */
export function panesWithSavedLaunch(db: Database, server: string): string[] {
  const sql = "SELECT pane FROM noted_launches WHERE server = ?";
  return db.all<{ pane: string }>(sql, serverPid(server)).map(({ pane }) => pane);
}

export function savedLaunch(db: Database, { run }: Session): Discovered | undefined {
  const row = db.get<{ seen: string }>("SELECT seen FROM noted_launches WHERE run = ?", run);
  return row && JSON.parse(row.seen);
}
