/** The supervisor keeps nobody's environment, so a watchdog leaves its own for the alerts about its panes. */
import type { Environment } from "../../hosts/screen-profile.ts";
import { configFile } from "../../paths.ts";
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import type { StoredNeed } from "../store.ts";

/** What a route runs in, and the config that it comes from. */
export interface Context {
  env: Environment;
  dir: string;
  config: string;
}

export const ownContext = (): Context => ({
  env: process.env as Environment,
  dir: process.cwd(),
  config: configFile(),
});

/** Beyond its interval, since cron keeps its own. Later than this, its variables may be those of another login. */
const lastsMs = 3_600_000;

/** For the needs that open until the next check is well overdue. Call it in a transaction. */
export function leaveContext(db: Database, socket: string, intervalMs: number): void {
  const until = Math.ceil(wallMs() + intervalMs + lastsMs);
  db.run("REPLACE INTO alert_contexts VALUES (?, ?, ?)", socket, JSON.stringify(ownContext()), until);
}

export function contextOf(db: Database, { socket, since }: StoredNeed): Context {
  const sql = "SELECT context FROM alert_contexts WHERE socket = ? AND until >= ?";
  const row = db.get<{ context: string }>(sql, socket, since);
  return row ? JSON.parse(row.context) : ownContext();
}

/** An environment is kept only while it may be needed. */
const spent = `alert_contexts AS it WHERE (until < ?1 OR socket IN (SELECT ?2 EXCEPT SELECT socket FROM panes))
  AND NOT EXISTS (SELECT 1 FROM needs WHERE closedAt IS NULL AND socket = it.socket AND since <= until)`;

export const hasSpentContexts = (db: Database) => db.get(`SELECT 1 FROM ${spent}`, wallMs(), null) !== undefined;

/** Call it in a transaction. `socket` has just lost a pane, which may have been its last. */
export function dropContexts(db: Database, socket: string | null = null): void {
  db.run(`DELETE FROM ${spent}`, wallMs(), socket);
}
