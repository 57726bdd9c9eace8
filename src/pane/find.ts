/** Finds an agent by its name, for what a person does to one. */
import { publish } from "../agents/observe.ts";
import { RefusedError, UnknownError } from "../errors.ts";
import { sameName } from "../hub/names.ts";
import type { Lock } from "../runtime/lock.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { claimPane } from "./locks.ts";
import { type PaneAgent, saveRecords } from "./record.ts";
import { report } from "./report.ts";
import { readSettings } from "./settings.ts";
import { hubFailed, type Snapshot, type Watchdog, withWatchdog } from "./snapshot.ts";
import { type Finding, survey } from "./survey.ts";
import type { CapturedPane } from "./tmux/listing.ts";

export interface Found extends Finding {
  snapshot: Snapshot;
  pane: CapturedPane;
  agent: PaneAgent;
}

/** A name is looked for in every session. */
export function withEverySession<Result>(use: (watchdog: Watchdog) => Promise<Result>): Promise<Result> {
  return withWatchdog({ ...readSettings(), sessions: [] }, use);
}

/** Every pane that has or had an agent, those with a running one first. With `keep` false, the look records nothing. Call it within `exclusively`. */
export async function agentPanes(watchdog: Watchdog, { keep = true } = {}): Promise<Found[]> {
  const { snapshot, findings } = await survey(watchdog);
  const judged = keep ? findings.filter(({ verdict, vanished }) => verdict && !vanished) : [];
  const agents = await Promise.all(judged.map(({ record, seen }) => report(snapshot, record, ...seen)));
  await publish(
    snapshot,
    agents.filter((agent) => agent !== undefined),
  ).catch(hubFailed);
  // The look has saved each new agent's launch, which belongs with its record.
  await saveRecords(
    watchdog.db,
    judged.map(({ record }) => record),
  );
  const gone = ({ agent }: Found) => Number(Boolean(agent.over || agent.down));
  return findings
    .flatMap((finding) => {
      const { agent, pane: id } = finding.record;
      const pane = snapshot.panes.find((it) => it.id === id);
      return agent && pane && !finding.vanished ? [{ ...finding, snapshot, pane, agent }] : [];
    })
    .sort((a, b) => gone(a) - gone(b) || b.agent.seenAt - a.agent.seenAt);
}

export async function find(watchdog: Watchdog, name: string, options?: { keep: boolean }): Promise<Found> {
  const all = await agentPanes(watchdog, options);
  const found = all.find(({ agent, pane }) => pane.id === name || sameName(agent.name, name));
  if (found) return found;
  const near = didYouMean(name, new Set(all.flatMap(({ agent }) => agent.name ?? [])));
  throw new UnknownError(`no pane has an agent named ${quoted(name)}`, {
    hint: `${near}See: belay pane --status. If its pane has gone: belay up`,
  });
}

export function claim({ record }: Pick<Found, "record">): Lock {
  const lock = claimPane(record);
  if (lock) return lock;
  throw new RefusedError(`${record.agent?.name ?? record.pane} is being started or stopped`, {
    hint: "try again in a moment",
  });
}
