/** Keeps what is known about a pane's agent up to date. */

import { safeParse } from "valibot";
import { isLive, type Session } from "../../agents/sessions.ts";
import { Name } from "../../hub/names.ts";
import { pidOf, storedIdentity } from "../../process/identity.ts";
import { readEnviron } from "../../process/read.ts";
import { loadRecords, type PaneAgent, type PaneRecord } from "../record.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Pane } from "../tmux/listing.ts";
import { discover } from "./discover.ts";
import { loadLaunch, saveLaunch } from "./launch.ts";
import type { Occupant } from "./occupant.ts";

/** The newest session that the agent's own process has run. */
export function sessionOf({ sessions }: Snapshot, agent: PaneAgent): Session | undefined {
  const own = agent.processes.flatMap((identity) => sessions.get(identity) ?? []).filter(({ shared }) => !shared);
  return own.sort((a, b) => b.run - a.run)[0];
}

/** Whether another process has taken up its conversation. */
export function hasMoved({ sessions }: Snapshot, { kind, conversation, processes }: PaneAgent): boolean {
  return [...sessions.values()]
    .flat()
    .some(
      (it) =>
        it.host === kind && it.id === conversation && !it.shared && !processes.includes(it.owner ?? "") && isLive(it),
    );
}

export function learnFrom(session: Session | undefined, agent: PaneAgent): void {
  if (!session) return;
  agent.name = session.name;
  agent.conversation = session.id;
  agent.task = session.task ?? agent.task;
}

/** The record's agent if it is this occupant, else a new one, whose launch is saved while it can still be read. */
export function paneAgentFor(snapshot: Snapshot, record: PaneRecord, pane: Pane, occupant: Occupant): PaneAgent {
  const { kind, processes } = occupant;
  const identities = processes.map(storedIdentity);
  const known = record.agent;
  if (known?.kind === kind.label && known.processes.some((identity) => identities.includes(identity))) {
    // A launcher that is dying has lost its command line, and its death would go unseen if it were forgotten now.
    const [launcher] = known.processes;
    if (launcher && pidOf(launcher) === processes[0].ppid) identities.unshift(launcher);
    return { ...known, processes: identities, seenAt: snapshot.now.at, down: undefined, over: undefined };
  }
  const { agent, launch } = discover(occupant, pane.pid, snapshot.table);
  saveLaunch(snapshot.db, record, launch);
  const name = safeParse(Name, readEnviron(processes[0].pid)?.get("BELAY_AS"));
  // Its hooks give a second agent with the same variable another name, and have the last word.
  const taken = name.success && snapshot.liveNames().has(name.output.toLowerCase());
  return { ...agent, name: name.success && !taken ? name.output : undefined };
}

/** For a restart: the best that is known, with the host's own files as the last resort. */
export async function recollect({ db, kinds }: Pick<Snapshot, "db" | "kinds">, record: PaneRecord, agent: PaneAgent) {
  // Files that are named after a tmux session cannot tell two agents in it apart.
  const alone = !loadRecords(db, record.socket).some(
    (other) =>
      other.pane !== record.pane &&
      other.session === record.session &&
      other.agent?.kind === agent.kind &&
      !other.agent.over,
  );
  const notes = alone
    ? await kinds.named(agent.kind).profile?.notes?.(record.session, loadLaunch(db, record)?.env ?? {})
    : {};
  return { conversation: agent.conversation ?? notes?.conversation, task: agent.task ?? notes?.task };
}

/** Why it may never be restarted or typed into. What the config allows is asked afresh, since it may have changed. */
export function refusalOf({ kinds }: Pick<Snapshot, "kinds">, agent: PaneAgent): string | undefined {
  const kind = kinds.named(agent.kind);
  return (kind.host ? undefined : kind.refusal([])) ?? agent.refusal;
}
