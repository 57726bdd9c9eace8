/** One check: look, judge, act and record. */

import { digest } from "#runtime/digest";
import { publish } from "../agents/observe.ts";
import { type Agent, markTold } from "../agents/record.ts";
import { errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import type { Lock } from "../runtime/lock.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { plural } from "../text/table.ts";
import { wallMs } from "../time.ts";
import { beginRestart, restart } from "./act/restart.ts";
import { tellPeople } from "./act/tell.ts";
import { lookAgain, typeLine } from "./act/type.ts";
import { personAt } from "./evidence.ts";
import { watchdogLines } from "./lines.ts";
import { claimPane, dropClaim, exclusively } from "./locks.ts";
import { describe, writeLog } from "./log.ts";
import { forget, loadRecords, type PaneRecord, saveRecords, type Tenant } from "./record.ts";
import { report } from "./report.ts";
import { type PaneResult, resultOf } from "./results.ts";
import { hubFailed, membersOf, type Scene, withWatchdog } from "./scene.ts";
import { masked } from "./screen/mask.ts";
import { covers, type Settings } from "./settings.ts";
import { writeStateFile } from "./state-file.ts";
import { type Finding, survey } from "./survey.ts";
import type { Server } from "./tmux/listing.ts";
import { listPanes } from "./tmux/observe.ts";

export interface Check {
  server: Server;
  results: PaneResult[];
  /** Those whose status changed, or that were acted on. */
  changes: PaneResult[];
}

async function nudge(scene: Scene, record: PaneRecord, tenant: Tenant, action: "wake" | "go-on" | "notice") {
  const text = { wake: watchdogLines.wake, "go-on": watchdogLines.goOn, notice: tenant.notice ?? "" }[action];
  if (!(await typeLine(record, scene.kinds.named(tenant.kind), text))) return;
  record.action = { wake: "woken", "go-on": "continued", notice: "notified" }[action];
  if (action === "notice") tenant.notice = undefined;
  if (action === "wake")
    tenant.wokenFor = scene.members.get(tenant.name?.toLowerCase() ?? "")?.oldestUnreadAt ?? undefined;
  if (action === "go-on") await report(scene, record, { kind: "retry", at: wallMs() });
}

async function tell(scene: Scene, record: PaneRecord, news: string, agent: Agent | undefined): Promise<void> {
  // The supervisor tells of agents that it knows no watchdog for, as when cron runs the checks.
  if (agent?.told && record.told === undefined) record.told = news;
  if (news === record.told) return;
  const { status, pane, tenant } = record;
  const to = { ...scene, clients: scene.server.clients };
  if (!(await tellPeople(to, { text: describe(record), status, pane, name: tenant?.name ?? "" }))) return;
  Object.assign(record, { told: news, action: "told" });
  if (agent) await markTold(scene.db, agent);
}

/** Does all but a restart. */
async function act(scene: Scene, { record, verdict }: Finding, agent: Agent | undefined): Promise<void> {
  if (!verdict) return;
  const { action, news, status } = verdict;
  const { tenant } = record;
  const untold = news !== undefined && news !== record.told;
  if (scene.settings.dryRun) {
    const would = { restart: "restart", wake: "wake", "go-on": "continue", notice: "notify" };
    record.action = action ? `would-${would[action]}` : untold ? "would-tell" : null;
    return;
  }
  if (news) await tell(scene, record, news, agent);
  if (!news && (status === "OK" || status === "IDLE")) record.told = undefined;
  if (tenant && action && action !== "restart") await nudge(scene, record, tenant, action);
}

/** Gives the pane's claim if a restart is due, and still is after the seconds that telling the people can take. */
async function claimRestart(scene: Scene, { record, verdict }: Finding): Promise<Lock | undefined> {
  const { tenant } = record;
  if (!tenant || verdict?.action !== "restart" || scene.settings.dryRun) return undefined;
  const kind = scene.kinds.named(tenant.kind);
  const pane = await lookAgain(record, kind);
  if (!pane || personAt(pane, wallMs(), scene.settings.intervalMs)) return undefined;
  const moved = digest(masked(pane.lines, kind.profile?.noise)) !== record.progress?.maskedHash;
  const claim = verdict.status === "STUCK" && moved ? undefined : claimPane(record);
  if (claim) beginRestart(record, tenant, `${verdict.status.toLowerCase()}: ${record.reason}`);
  return claim;
}

async function warnOfUnknownSessions({ settings, server }: Scene): Promise<void> {
  const names = new Set(server.panes.map(({ session }) => session));
  for (const name of settings.sessions.filter((wanted) => names.size > 0 && !names.has(wanted))) {
    await log.warn(`tmux has no session ${quoted(name)}`, `${didYouMean(name, names)}See: tmux list-sessions`);
  }
}

export function check(settings: Settings, { repeated = false } = {}): Promise<Check> {
  return withWatchdog(settings, async (watchdog) => {
    const { db } = watchdog;
    const { scene, findings, claims } = await exclusively("check", async () => {
      const { scene, findings, closed } = await survey(watchdog);
      // One pane's trouble must not keep the others from being looked after.
      const failed = (error: unknown) => log.warn(errorMessage(error)).then(() => undefined);
      const reported = findings.map(({ record, seen }) =>
        settings.dryRun ? undefined : report(scene, record, ...seen).catch(failed),
      );
      const agents = await Promise.all(reported);
      await publish(
        scene,
        agents.filter((agent) => agent !== undefined),
      ).catch(hubFailed);
      await Promise.all(findings.map((finding, index) => act(scene, finding, agents[index]).catch(failed)));
      const claims = await Promise.all(findings.map((finding) => claimRestart(scene, finding).catch(failed)));
      await saveRecords(
        db,
        findings.flatMap(({ record, verdict }) => (verdict ? [record] : [])),
      );
      const gone = findings.flatMap(({ record, vanished }) => (vanished && record.told === "vanished" ? [record] : []));
      for (const record of [...closed, ...gone]) {
        await forget(db, record);
        dropClaim(record);
      }
      return { scene, findings, claims };
    });

    await Promise.all([
      ...findings.map(async ({ record }, index) => {
        const claim = claims[index];
        if (!claim) return;
        await restart(scene, record).finally(claim.release);
        if (record.action === "restart-failed") await log.warn(describe(record));
      }),
      settings.dryRun || import("../drain/recover.ts").then(({ endDeadTurns }) => endDeadTurns()),
    ]);

    const changed = findings.filter(({ record, before }) => record.action || record.status !== before);
    const lines = changed.map(({ record }) => describe(record) + (record.action ? ` [${record.action}]` : ""));
    await writeLog(...lines, `checked ${plural(findings.length, "pane")}`);
    await writeStateFile(() => loadRecords(db, scene.server.socket ?? ""));
    if (!repeated) await warnOfUnknownSessions(scene);
    const results = (found: Finding[]) => found.map(({ record }) => resultOf(record, scene.members));
    return { server: scene.server, results: results(findings), changes: results(changed) };
  });
}

/** The last result for each pane of this tmux socket, with no new check. */
export function lastResults(settings: Settings): Promise<PaneResult[]> {
  return withWatchdog(settings, async ({ db, hub }) => {
    const [{ socket = "" }, members] = await Promise.all([listPanes(), membersOf(hub)]);
    return loadRecords(db, socket)
      .filter(({ session }) => covers(settings.sessions, session))
      .sort((a, b) => a.target.localeCompare(b.target, "en", { numeric: true }))
      .map((record) => resultOf(record, members));
  });
}
