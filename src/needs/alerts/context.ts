/** The supervisor keeps nobody's environment, so a watchdog leaves its own for the alerts about its panes. */
import type { Environment } from "../../hosts/screen-profile.ts";
import { configFile } from "../../paths.ts";
import type { Database } from "../../store/database.ts";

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

/** Call it in a transaction. */
export function leaveContext(db: Database, socket: string): void {
  const sql = "INSERT INTO alert_contexts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET context = ?2 WHERE context != ?2";
  db.run(sql, socket, JSON.stringify(ownContext()));
}

export function leftContext(db: Database, socket: string | null): Context | undefined {
  const row = db.get<{ context: string }>("SELECT context FROM alert_contexts WHERE socket = ?", socket);
  return row && JSON.parse(row.context);
}

/** An environment is kept only while it may be needed. Call it in a transaction. */
export function dropContexts(db: Database): void {
  db.run(`DELETE FROM alert_contexts AS it WHERE socket NOT IN (SELECT socket FROM panes)
    AND NOT EXISTS (SELECT 1 FROM needs WHERE closedAt IS NULL AND socket = it.socket)`);
}
