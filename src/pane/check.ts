/** One check: look, judge, act and record. */

import { digest } from "#runtime/digest";
import { publish, recordAll } from "../agents/observe.ts";
import { ensureSupervisor } from "../agents/supervisor/start.ts";
import { errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { openNeeds } from "../needs/store.ts";
import type { Lock } from "../runtime/lock.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { plural } from "../text/table.ts";
import { wallMs } from "../time.ts";
import { beginRestart, restart } from "./act/restart.ts";
import { leaveContextOf, tell } from "./act/tell.ts";
import { lookAgain, typeLine } from "./act/type.ts";
import { personAt } from "./evidence.ts";
import { watchdogLines } from "./lines.ts";
import { claimPane, dropClaim, exclusively } from "./locks.ts";
import { describe, writeLog } from "./log.ts";
import { forget, loadRecords, type PaneAgent, type PaneRecord, saveRecords } from "./record.ts";
import { recordFor, report } from "./report.ts";
import { type PaneResult, resultOf } from "./results.ts";
import { masked } from "./screen/mask.ts";
import { covers, type Settings } from "./settings.ts";
import { hubFailed, membersOf, type Snapshot, withWatchdog } from "./snapshot.ts";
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

async function nudge(snapshot: Snapshot, record: PaneRecord, agent: PaneAgent, action: "wake" | "go-on" | "notice") {
  const text = { wake: watchdogLines.wake, "go-on": watchdogLines.goOn, notice: agent.notice ?? "" }[action];
  if (!(await typeLine(record, snapshot.kinds.named(agent.kind), text))) return;
  record.action = { wake: "woken", "go-on": "continued", notice: "notified" }[action];
  if (action === "notice") agent.notice = undefined;
  if (action === "wake")
    agent.wokenFor = snapshot.members.get(agent.name?.toLowerCase() ?? "")?.oldestUnreadAt ?? undefined;
  if (action === "go-on") await report(snapshot, record, { kind: "retry", at: wallMs() });
}

/** Does all but a restart. */
async function act(snapshot: Snapshot, { record, verdict }: Finding): Promise<void> {
  if (!verdict) return;
  const { action, news, status } = verdict;
  const { agent } = record;
  const untold = news !== undefined && news !== record.told;
  if (snapshot.settings.dryRun) {
    const would = { restart: "restart", wake: "wake", "go-on": "continue", notice: "notify" };
    record.action = action ? `would-${would[action]}` : untold ? "would-tell" : null;
    return;
  }
  if (untold) await tell(record, news);
  if (!news && (status === "OK" || status === "IDLE")) record.told = undefined;
  if (agent && action && action !== "restart") await nudge(snapshot, record, agent, action);
}

/** Gives the pane's claim if a restart is due, and still is at a last look. */
async function claimRestart(snapshot: Snapshot, { record, verdict }: Finding): Promise<Lock | undefined> {
  const { agent } = record;
  if (!agent || verdict?.action !== "restart" || snapshot.settings.dryRun) return undefined;
  const kind = snapshot.kinds.named(agent.kind);
  const pane = await lookAgain(record, kind);
  if (!pane || personAt(pane, wallMs(), snapshot.settings.intervalMs)) return undefined;
  const moved = digest(masked(pane.lines, kind.profile?.noise)) !== record.progress?.maskedHash;
  const claim = verdict.status === "STUCK" && moved ? undefined : claimPane(record);
  if (claim) beginRestart(record, agent, `${verdict.status.toLowerCase()}: ${record.reason}`);
  return claim;
}

async function warnOfUnknownSessions({ settings, server }: Snapshot): Promise<void> {
  const names = new Set(server.panes.map(({ session }) => session));
  for (const name of settings.sessions.filter((wanted) => names.size > 0 && !names.has(wanted))) {
    await log.warn(`tmux has no session ${quoted(name)}`, `${didYouMean(name, names)}See: tmux list-sessions`);
  }
}

export function check(settings: Settings, { repeated = false } = {}): Promise<Check> {
  return withWatchdog(settings, async (watchdog) => {
    const { db } = watchdog;
    const { snapshot, findings, claims } = await exclusively(async () => {
      const { snapshot, findings, closed } = await survey(watchdog);
      // One pane's trouble must not keep the others from being looked after.
      const failed = (error: unknown) => log.warn(errorMessage(error)).then(() => undefined);
      await leaveContextOf(snapshot, findings);
      const reports = (settings.dryRun ? [] : findings).map(async ({ record, seen }) => {
        const agent = await recordFor(snapshot, record, seen).catch(failed);
        return agent ? [{ agent, seen }] : [];
      });
      const named = (await Promise.all(reports)).flat();
      await recordAll(db, named).catch(failed);
      await publish(
        snapshot,
        named.map(({ agent }) => agent),
      ).catch(hubFailed);
      await Promise.all(findings.map((finding) => act(snapshot, finding).catch(failed)));
      const claims = await Promise.all(findings.map((finding) => claimRestart(snapshot, finding).catch(failed)));
      await saveRecords(
        db,
        findings.flatMap(({ record, verdict }) => (verdict ? [record] : [])),
      );
      const gone = findings.flatMap(({ record, vanished }) => (vanished && record.told === "vanished" ? [record] : []));
      for (const record of [...closed, ...gone]) {
        await forget(db, record, { vanished: gone.includes(record) });
        dropClaim(record);
      }
      return { snapshot, findings, claims };
    });

    await Promise.all([
      ...findings.map(async ({ record }, index) => {
        const claim = claims[index];
        if (!claim) return;
        await restart(snapshot, record).finally(claim.release);
        if (record.action === "restart-failed") await log.warn(describe(record));
      }),
      settings.dryRun || import("../drain/recover.ts").then(({ endDeadTurns }) => endDeadTurns()),
    ]);

    if (!settings.dryRun && openNeeds(db).length > 0) await ensureSupervisor();

    const changed = findings.filter(({ record, before }) => record.action || record.status !== before);
    const lines = changed.map(({ record }) => describe(record) + (record.action ? ` [${record.action}]` : ""));
    await writeLog(...lines, `checked ${plural(findings.length, "pane")}`);
    await writeStateFile(() => loadRecords(db, snapshot.server.socket ?? ""));
    if (!repeated) await warnOfUnknownSessions(snapshot);
    const results = (found: Finding[]) => found.map(({ record }) => resultOf(record, snapshot.members));
    return { server: snapshot.server, results: results(findings), changes: results(changed) };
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
