/** The alerts that are still to run: one for each open need and each route that has not had it. */
import { modifiedAt } from "#runtime/modified";
import { loadConfig } from "../../config/load.ts";
import type { Database } from "../../store/database.ts";
import { openNeeds, type StoredNeed } from "../store.ts";
import { type Context, contextOf } from "./context.ts";
import { builtInRoutes, commandRoutes, dueAt, type Route } from "./routes.ts";

export interface Alert {
  need: StoredNeed;
  route: Route;
  context: Context;
  at: number;
  /** How many tries have failed. */
  tries: number;
}

export interface Plan {
  needs: StoredNeed[];
  alerts: Alert[];
  /** By the path of each config that a need goes by. */
  configs: Map<string, { modified: number | undefined; routes: Route[]; error?: unknown }>;
}

/** A config that is broken, as while it is being edited, keeps the routes that it had. */
async function readConfig(path: string, last: Plan | undefined) {
  const [known, modified] = [last?.configs.get(path), modifiedAt(path)];
  if (known && known.modified === modified) return known;
  return loadConfig(path).then(
    (config) => ({ modified, routes: commandRoutes(config) }),
    (error) => ({ modified, routes: known?.routes ?? [], error }),
  );
}

export async function planAlerts(db: Database, last?: Plan): Promise<Plan> {
  const needs = openNeeds(db);
  const configs: Plan["configs"] = new Map();
  const alerts: Alert[] = [];
  for (const need of needs) {
    const context = contextOf(db, need);
    const config = configs.get(context.config) ?? (await readConfig(context.config, last));
    configs.set(context.config, config);
    const sql = "SELECT route, tries, retryAt FROM alerts WHERE need = ?";
    const started = db.all<{ route: string; tries: number; retryAt: number | null }>(sql, need.id);
    for (const route of [...builtInRoutes, ...config.routes]) {
      const { tries = 0, retryAt: at = dueAt(need, route) } = started.find((it) => it.route === route.key) ?? {};
      if (at !== null && (route.key !== "tmux" || need.socket)) alerts.push({ need, route, context, at, tries });
    }
  }
  return { needs, alerts, configs };
}

export const isOutdated = ({ configs }: Plan) => [...configs].some(([path, it]) => it.modified !== modifiedAt(path));
