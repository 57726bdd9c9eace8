import type { Database } from "./database.ts";
import { addAgents } from "./private/agents.ts";
import { drainTables } from "./private/drain.ts";
import { editsTables } from "./private/edits.ts";
import { needsTables } from "./private/needs.ts";
import { addOperators } from "./private/operators.ts";
import { panesTables } from "./private/panes.ts";
import { sessionsTables } from "./private/sessions.ts";
import { setupTables } from "./private/setup.ts";
import { talliesTables } from "./private/tallies.ts";
import { teamTables } from "./private/team.ts";
import { tokensTables } from "./private/tokens.ts";
import { watchersTables } from "./private/watchers.ts";

/** A released step never changes: add a step, and raise the version in `private.ts`. */
export const migrations = [
  [watchersTables, sessionsTables, setupTables, panesTables, drainTables, tokensTables].join("\n"),
  (db: Database) => {
    addAgents(db);
    db.exec(addOperators);
    db.exec(needsTables);
    db.exec(teamTables);
    db.exec(talliesTables);
    db.exec(editsTables);
  },
];
