/** Gathers one pane's evidence, and brings its record up to date. Nothing here acts. */

import { digest } from "#runtime/digest";
import { agentOf } from "../agents/record.ts";
import { isAsking, limitIsUp, type Observation, type Observed, reduce } from "../agents/reduce.ts";
import type { Session } from "../agents/sessions.ts";
import { listenerHasIt, plan } from "../delivery/plan.ts";
import { unknown } from "../hosts/screen-parts.ts";
import type { Reading } from "../hosts/screen-profile.ts";
import { storedIdentity } from "../process/identity.ts";
import { setupFor } from "../setup/settings.ts";
import { absent } from "./absence.ts";
import type { Kind } from "./agents/kinds.ts";
import { findOccupant, guestOf, hasTerminal, type Occupant, toolCandidates } from "./agents/occupant.ts";
import { type Output, outputPulse } from "./agents/output.ts";
import { learnFrom, paneAgentFor, refusalOf, sessionOf } from "./agents/pane-agent.ts";
import type { Evidence, Running } from "./decide.ts";
import { advance } from "./progress.ts";
import type { PaneAgent, PaneRecord } from "./record.ts";
import { lookOf, observedIn } from "./report.ts";
import { masked } from "./screen/mask.ts";
import type { Snapshot } from "./snapshot.ts";
import type { CapturedPane, Pane } from "./tmux/listing.ts";

/** A person who has pressed a key this recently, or within the interval, is still at the pane. */
const typingMsMin = 10_000;

export function personAt(pane: Pane, now: number, intervalMs: number): string | undefined {
  if (pane.inMode) return "someone is scrolling in it";
  return now - pane.keyAt < Math.max(intervalMs, typingMsMin) ? "someone is typing in it" : undefined;
}

function mailFor(
  { members, now }: Snapshot,
  agent: PaneAgent,
  { host }: Kind,
  observed: Observed,
  session?: Session,
): Running["mail"] {
  const member = agent.name ? members.get(agent.name.toLowerCase()) : undefined;
  if (!member?.waking || member.human) return undefined;
  const folder = session?.cwd ?? agent.unchecked?.folder;
  const unchecked = Boolean(session?.unchecked || agent.unchecked);
  const unattended = Boolean(unchecked && host && folder && setupFor(host, folder)?.unattended);
  const next = plan(observed, { by: "keys", session: { unchecked, unattended }, listening: member.listening }, now.at);
  if (next.do === "hold") return next.why === listenerHasIt ? undefined : { held: next.why };
  return agent.wokenFor === member.oldestUnreadAt ? "woken" : "new";
}

function readingOf(kind: Kind, { lines, cursor }: CapturedPane, output: Output | undefined): Reading {
  const reading = kind.read(lines);
  if (kind.profile) return reading;
  // A screen that its output does not reach would pass for a frozen one.
  const offScreen = output && output.to !== "tee" && !(output.to === "file" && kind.promptless);
  // With the cursor under them, the words at its prompt may have been sent and never answered.
  const sent = reading.prompt === "draft" && cursor.y >= lines.length;
  return offScreen || sent ? unknown : reading;
}

/** What is known of the run that was last heard from among a loop's processes. */
function runUnder({ db, table, sessions }: Snapshot, { processes }: Occupant): Observed | undefined {
  const runs = table.descendants(processes[0].pid).flatMap((process) => sessions.get(storedIdentity(process)) ?? []);
  return runs.flatMap((run) => agentOf(db, run)?.observed ?? []).sort((a, b) => (b.hookAt ?? 0) - (a.hookAt ?? 0))[0];
}

function running(snapshot: Snapshot, record: PaneRecord, pane: CapturedPane, occupant: Occupant) {
  const { kind, processes } = occupant;
  const agent = paneAgentFor(snapshot, record, pane, occupant);
  record.agent = agent;
  const session = sessionOf(snapshot, agent);
  const own = kind.profile?.ownStatus?.({ title: pane.title, processes, lines: pane.lines }) ?? {};
  learnFrom(session, agent);
  agent.conversation = session?.id ?? own.conversation ?? agent.conversation;

  const { output } = agent;
  const reading = readingOf(kind, pane, output);
  const recorded = observedIn(snapshot.db, agent);
  const look = lookOf(reading, own.state, snapshot.now.at, recorded);
  const observed = reduce(recorded, look);
  const { trouble, limit } = observed;
  // A loop's own runs are silent until they end, but their hooks are not.
  const run = kind.promptless ? runUnder(snapshot, occupant) : recorded;
  const pulse = [agent.processes[0], run?.hookAt, reading.state, outputPulse(output)].join(" ");
  const { frozen, quiet } = track(snapshot, record, pane, pulse);
  const atRest = (reading.state === "idle" || reading.state === "failed") && own.state !== "working";
  const anyWay = !kind.profile && (atRest || agent.background !== undefined);
  const children = kind.promptless ? [] : toolCandidates(occupant, snapshot.table, anyWay);
  if (atRest) agent.background = children;
  const content: Running = {
    is: "running",
    reading,
    hostSays: own.state,
    hooksSay: isAsking(recorded) ? "waiting" : recorded.turn.open ? "working" : undefined,
    trouble: trouble?.state === "stuck" ? undefined : trouble,
    // A command that a person runs through the agent, outside any turn, fires no hook.
    toolRunning:
      Boolean(run?.calls.length) || (!run?.turn.open && children.some((pid) => !agent.background?.includes(pid))),
    suspended: !hasTerminal(processes[0]),
    frozen,
    quiet,
    mail: mailFor(snapshot, agent, kind, observed, session),
    limit:
      limit?.resetAt === undefined || reading.retrying
        ? undefined
        : { isUp: limitIsUp(observed, snapshot.now.at), outlasted: limit.tries > 0 },
    owedNotice: agent.notice !== undefined,
  };
  const guest = guestOf(occupant, snapshot.table);
  return { content, look, inUse: guest && `${guest} is open in it` };
}

function track({ kinds, now, settings }: Snapshot, record: PaneRecord, { lines }: CapturedPane, pulse?: string) {
  const hash = digest(lines.join("\n"));
  const before = record.progress;
  const noise = record.agent && kinds.named(record.agent.kind).profile?.noise;
  const maskedHash = !pulse ? hash : before?.hash === hash ? before.maskedHash : digest(masked(lines, noise));
  record.progress = advance(before, { hash, maskedHash, pulse: pulse ?? "" }, now, settings.intervalMs);
  return record.progress;
}

/** `seen` is for the agent's record. */
export function gather(snapshot: Snapshot, record: PaneRecord, pane: CapturedPane): Evidence & { seen?: Observation } {
  const occupant = findOccupant(pane, snapshot.table, snapshot.kinds);
  if (!occupant) track(snapshot, record, pane);
  const seen = occupant
    ? running(snapshot, record, pane, occupant)
    : { ...absent(snapshot, record, pane), look: undefined };
  const ending = seen.content.is === "gone" && {
    clean: seen.content.ending.how === "clean",
    why: seen.content.ending.why,
  };
  const { agent } = record;
  return {
    seen: ending ? { kind: "exit", ending } : seen.look,
    content: seen.content,
    refusal: agent && refusalOf(snapshot, agent),
    inUse: personAt(pane, snapshot.now.at, snapshot.settings.intervalMs) ?? seen.inUse,
    restartAgesMs: record.restarts.map((at) => snapshot.now.at - at),
  };
}
