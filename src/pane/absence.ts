/** The evidence for a pane in which no agent runs: whether one did, and how it ended. */

import { liveness, pidOf } from "../process/identity.ts";
import { isInteractiveShell } from "../process/shells.ts";
import { setupFor } from "../setup/settings.ts";
import { missedTenant } from "./agents/missed.ts";
import { foregroundOf } from "./agents/occupant.ts";
import { hasMoved, learnFrom, sessionOf } from "./agents/pane-agent.ts";
import type { Content } from "./decide.ts";
import type { PaneAgent, PaneRecord } from "./record.ts";
import { atEmptyShellPrompt, ending, type Remains } from "./screen/ending.ts";
import type { Snapshot } from "./snapshot.ts";
import { withoutNotice } from "./tmux/dead-notice.ts";
import type { CapturedPane } from "./tmux/listing.ts";

function whoseStatus({ processes: [own], shell, output }: PaneAgent, pane: CapturedPane): Remains["status"] {
  if (!own || pidOf(own) === pane.pid) return "own";
  if (shell && pane.exit) return "shell";
  return output && output.to !== "file" ? "pipe" : "wrapper";
}

/** Codex and Gemini run under a launcher, which they outlive when it is killed. */
function launchedBy({ processes: [, ...inner] }: PaneAgent): Remains["launched"] {
  if (inner.length === 0) return undefined;
  return inner.some((identity) => liveness(identity) === "alive") ? "running" : "gone";
}

export function absent(
  snapshot: Snapshot,
  record: PaneRecord,
  pane: CapturedPane,
): { content: Content; inUse?: string } {
  const bystander = (what: string) => ({ content: { is: "bystander", what } as const });
  const agent = missedTenant(snapshot, record, pane) ?? record.agent;
  record.agent = agent;
  if (!pane.exit && (snapshot.table.get(pane.pid)?.state ?? "zombie") === "zombie")
    return bystander("its process cannot be seen from here");
  if (!agent) return bystander(pane.exit ? "not an agent, and it has ended" : "not an agent");
  if (agent.over) return bystander(agent.over);
  const [own] = agent.processes;
  if (own && liveness(own) !== "dead") return bystander(`its ${agent.kind} is not in view; left alone`);

  const session = sessionOf(snapshot, agent);
  learnFrom(session, agent);
  if (hasMoved(snapshot, agent)) {
    // Its name is the other's now, and a restart would give one conversation two writers.
    Object.assign(agent, { over: "it ended, and its conversation goes on elsewhere", name: undefined });
    return bystander(agent.over ?? "");
  }
  const foreground = foregroundOf(pane, snapshot.table);
  const atShell = foreground !== undefined && isInteractiveShell(foreground);
  agent.shell ||= atShell;
  const untouched = pane.sessionKeyAt < agent.seenAt;
  const kind = snapshot.kinds.named(agent.kind);
  // Silence proves a crash only if the hooks are still there, and matters only if nobody has moved on since.
  const recent = untouched || snapshot.now.at - agent.seenAt < snapshot.settings.intervalMs * 2;
  const silent = session && recent && setupFor(session.host, session.cwd) ? false : undefined;
  const launched = kind.host && launchedBy(agent);
  const found = ending({
    pane,
    status: whoseStatus(agent, pane),
    goodbye: kind.profile?.goodbye,
    endReported: Boolean(session?.endedAt) || silent,
    untouched,
    launched,
    midTurn: kind.profile !== undefined && kind.read(withoutNotice(pane.lines)).state === "working",
  });
  const closed = agent.shell && pane.exit && !pane.exit.signal;
  const how = agent.down && !closed ? ({ how: "crash", why: agent.down } as const) : found;
  // An unknown ending stays open until the people have been told of it.
  const told = record.told === "DEAD";
  if (how.how === "crash") agent.down = how.why;
  // A shell's notice can come a moment late, so an unknown ending gets a second look.
  else if (how.how === "clean" || told) Object.assign(agent, { over: how.why, down: undefined });
  const content = { is: "gone", ending: how } as const;
  if (pane.exit) return { content };

  if (!atShell) {
    const inUse = `the pane now runs ${pane.command}`;
    // Hours later, when that program ends, nobody expects the agent to pop up.
    if (told) agent.over ??= `${how.why}, and ${inUse}`;
    return { content, inUse };
  }
  // What still runs draws over the shell's prompt, which is empty all the same if nobody has pressed a key.
  const free = (untouched && launched === "running") || atEmptyShellPrompt(pane, untouched);
  return { content, inUse: free ? undefined : "its shell is not at an empty prompt" };
}
