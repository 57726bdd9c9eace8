/** Whether word of a need gets out. */

import { supervisorEnvironment } from "../agents/supervisor/start.ts";
import { loadConfig } from "../config/load.ts";
import { errorMessage } from "../errors.ts";
import { runCommand } from "../needs/alerts/command.ts";
import { ownContext } from "../needs/alerts/context.ts";
import { failingRoutes, recordOutcome } from "../needs/alerts/failures.ts";
import { commandRoutes, type Notice } from "../needs/alerts/routes.ts";
import { looking } from "../store/existing.ts";
import { plural } from "../text/table.ts";
import { ago } from "../time.ts";
import { type Finding, fault, ok, type Verdict } from "./finding.ts";

const fix = "correct it in the config, then: belay doctor --alerts";

export async function checkAlerts(): Promise<Verdict[]> {
  const failing = await looking((db) => (db ? failingRoutes(db) : []));
  const { length } = commandRoutes(await loadConfig());
  if (failing.length > 0) return failing.map(({ label, why, at }) => fault(`${label} failed ${ago(at)}: ${why}`, fix));
  return length > 0 ? [ok(`${plural(length, "route")}, with no failure. To try them: belay doctor --alerts`)] : [];
}

const test: Notice = {
  id: "test",
  kind: "question",
  status: "TEST",
  name: null,
  host: null,
  pane: null,
  reason: "this is a test of Belay's alerts",
  tool: null,
  detail: null,
};

/** Sends a test through each route of the config, with no more of the environment than the supervisor would have. */
export async function testAlerts(): Promise<Finding[]> {
  const context = { ...ownContext(), env: supervisorEnvironment(), dir: "/" };
  const tests = commandRoutes(await loadConfig()).map(async (route) => {
    const failure = await runCommand(route, test, context).then(() => undefined, errorMessage);
    await looking((db) => db?.write(() => recordOutcome(db, route, context.config, failure)));
    return failure === undefined ? ok(`${route.label} took the test`) : fault(`${route.label} failed: ${failure}`, fix);
  });
  const none = fault(
    "no alert is configured",
    `add [[alerts]] with run = ["program", "{message}"] to ${context.config}`,
  );
  return (tests.length > 0 ? await Promise.all(tests) : [none]).map((verdict) => ({ check: "alerts", ...verdict }));
}
