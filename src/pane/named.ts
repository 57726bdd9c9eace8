/** `peek`, `restart` and `stop`: what a person does to one agent. */

import { BelayError, RefusedError, UnknownError } from "../errors.ts";
import { sameName } from "../hub/names.ts";
import { pidOf } from "../process/identity.ts";
import { isInteractiveShell } from "../process/shells.ts";
import type { Lock } from "../runtime/lock.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { beginRestart, endAgent, restart } from "./act/restart.ts";
import { reportActivity } from "./act/tell.ts";
import { findOccupant, foregroundOf } from "./agents/occupant.ts";
import { claimPane, dropClaim, exclusively } from "./locks.ts";
import { describe, writeLog } from "./log.ts";
import { forget, saveRecords, type Tenant } from "./record.ts";
import { type PaneResult, resultOf } from "./results.ts";
import { membersOf, type Scene, type Watchdog, withWatchdog } from "./scene.ts";
import { atEmptyShellPrompt } from "./screen/ending.ts";
import { readSettings } from "./settings.ts";
import { type Finding, survey } from "./survey.ts";
import { closePane } from "./tmux/control.ts";
import type { CapturedPane } from "./tmux/observe.ts";

interface Found extends Finding {
  scene: Scene;
  pane: CapturedPane;
  tenant: Tenant;
}

/** A name is looked for in every session. */
export function withEverySession<Result>(use: (watchdog: Watchdog) => Promise<Result>): Promise<Result> {
  return withWatchdog({ ...readSettings(), sessions: [] }, use);
}

/** Every pane that has or had an agent, those with a running one first. Call it within `exclusively("check")`. */
export async function agentPanes(watchdog: Watchdog): Promise<Found[]> {
  const { scene, findings } = await survey(watchdog);
  // The look has saved each new agent's launch, which belongs with its record.
  saveRecords(
    watchdog.db,
    findings.flatMap(({ record, verdict, vanished }) => (verdict && !vanished ? [record] : [])),
  );
  const gone = ({ tenant }: Found) => Number(Boolean(tenant.over || tenant.down));
  return findings
    .flatMap((finding) => {
      const { tenant, pane: id } = finding.record;
      const pane = scene.panes.find((it) => it.id === id);
      return tenant && pane && !finding.vanished ? [{ ...finding, scene, pane, tenant }] : [];
    })
    .sort((a, b) => gone(a) - gone(b) || b.tenant.seenAt - a.tenant.seenAt);
}

async function find(watchdog: Watchdog, name: string): Promise<Found> {
  const all = await agentPanes(watchdog);
  const found = all.find(({ tenant, pane }) => pane.id === name || sameName(tenant.name ?? "", name));
  if (found) return found;
  const near = didYouMean(name, new Set(all.flatMap(({ tenant }) => tenant.name ?? [])));
  throw new UnknownError(`no pane has an agent named ${quoted(name)}`, { hint: `${near}See: belay pane --status` });
}

export function claim({ record }: Pick<Found, "record">): Lock {
  const lock = claimPane(record);
  if (lock) return lock;
  throw new RefusedError(`${record.tenant?.name ?? record.pane} is being started or stopped`, {
    hint: "try again in a moment",
  });
}

export function peek(name: string): Promise<PaneResult & { screen: string }> {
  return withEverySession(async (watchdog) => {
    const { record, scene, pane } = await exclusively("check", () => find(watchdog, name));
    return { ...resultOf(record, scene.members), screen: pane.lines.join("\n") };
  });
}

function obstacleTo({ scene, pane, tenant }: Found): string | undefined {
  const kind = scene.kinds.named(tenant.kind);
  const refusal = (kind.host ? undefined : kind.refusal([])) ?? tenant.refusal;
  if (refusal || pane.exit || findOccupant(pane, scene.table, scene.kinds)) return refusal;
  const foreground = foregroundOf(pane, scene.table);
  if (!foreground || !isInteractiveShell(foreground)) return `the pane now runs ${pane.command}`;
  return atEmptyShellPrompt(pane, pane.keyAt < tenant.seenAt) ? undefined : "its shell is not at an empty prompt";
}

/** A person's restart also gives the agent a new budget. */
export function restartByName(name: string): Promise<PaneResult> {
  return withEverySession(async (watchdog) => {
    const [{ record, scene }, lock] = await exclusively("check", async () => {
      const found = await find(watchdog, name);
      const obstacle = found.verdict && obstacleTo(found);
      if (obstacle)
        throw new RefusedError(`${name} was not restarted: ${obstacle}`, { hint: `See: belay pane peek ${name}` });
      const lock = claim(found);
      beginRestart(found.record, found.tenant, "restarted by hand");
      found.record.restarts = [];
      saveRecords(watchdog.db, [found.record]);
      return [found, lock] as const;
    });
    await restart(watchdog, record).finally(lock.release);
    await writeLog(describe(record));
    if (record.action !== "restarted") throw new BelayError(describe(record), { hint: `See: belay pane peek ${name}` });
    await reportActivity({ ...scene, members: await membersOf(scene.hub) }, record, "DEAD");
    return resultOf(record, scene.members);
  });
}

/** Ends the agent, and closes its pane unless a shell is left in it. Its name and mail stay. */
export function stopByName(name: string): Promise<PaneResult> {
  return withEverySession((watchdog) =>
    exclusively("check", async () => {
      const found = await find(watchdog, name);
      const { record, tenant, scene, pane } = found;
      const lock = claim(found);
      try {
        const obstacle = await endAgent(record, tenant);
        if (obstacle) throw new RefusedError(`${name} was not stopped: ${obstacle}`);
        Object.assign(tenant, { over: "it was stopped", down: undefined });
        Object.assign(record, { status: "OK", reason: tenant.over, action: "stopped" });
        saveRecords(watchdog.db, [record]);
        if (pane.exit || pidOf(tenant.processes[0]) === pane.pid) {
          await closePane(pane.id);
          forget(watchdog.db, record);
          dropClaim(record);
        }
      } finally {
        lock.release();
      }
      await writeLog(describe(record));
      await reportActivity(scene, record, "DEAD");
      return resultOf(record, scene.members);
    }),
  );
}
