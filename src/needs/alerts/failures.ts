/** The routes whose last run failed. */
import { loadConfig } from "../../config/load.ts";
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { builtInRoutes, commandRoutes, type Route } from "./routes.ts";

export interface FailingRoute {
  label: string;
  why: string;
  at: number;
}

/** `config` is the file that it came from. Call it in a transaction. */
export function recordOutcome(db: Database, { key }: Route, config: string, failure: string | undefined): void {
  if (failure === undefined) db.run("DELETE FROM failing_routes WHERE route = ?", key);
  else db.run("REPLACE INTO failing_routes VALUES (?, ?, ?, ?)", key, config, failure, wallMs());
}

/** Leaves out those that have since been edited or removed. */
export async function failingRoutes(db: Database): Promise<FailingRoute[]> {
  const rows = db.all<{ route: string; config: string; why: string; at: number }>("SELECT * FROM failing_routes");
  const found = rows.map(async ({ route, config, why, at }) => {
    const routes = [...builtInRoutes, ...commandRoutes(await loadConfig(config).catch(() => ({})))];
    return routes.filter(({ key }) => key === route).map(({ label }) => ({ label, why, at }));
  });
  return (await Promise.all(found)).flat();
}
