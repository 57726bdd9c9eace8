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
import { learnFrom, refusalOf, sessionOf, tenantFor } from "./agents/tenant.ts";
import type { Evidence, Running } from "./decide.ts";
import { advance } from "./progress.ts";
import type { PaneRecord, Tenant } from "./record.ts";
import { lookOf, observedIn } from "./report.ts";
import type { Scene } from "./scene.ts";
import { masked } from "./screen/mask.ts";
import type { CapturedPane, Pane } from "./tmux/listing.ts";

/** A person who has pressed a key this recently, or within the interval, is still at the pane. */
const typingMsMin = 10_000;

export function personAt(pane: Pane, now: number, intervalMs: number): string | undefined {
  if (pane.inMode) return "someone is scrolling in it";
  return now - pane.keyAt < Math.max(intervalMs, typingMsMin) ? "someone is typing in it" : undefined;
}

function mailFor(
  { members, now }: Scene,
  tenant: Tenant,
  { host }: Kind,
  observed: Observed,
  session?: Session,
): Running["mail"] {
  const member = tenant.name ? members.get(tenant.name.toLowerCase()) : undefined;
  if (!member?.waking || member.human) return undefined;
  const folder = session?.cwd ?? tenant.unchecked?.folder;
  const unchecked = Boolean(session?.unchecked || tenant.unchecked);
  const unattended = Boolean(unchecked && host && folder && setupFor(host, folder)?.unattended);
  const next = plan(observed, { by: "keys", session: { unchecked, unattended }, listening: member.listening }, now.at);
  if (next.do === "hold") return next.why === listenerHasIt ? undefined : { held: next.why };
  return tenant.wokenFor === member.oldestUnreadAt ? "woken" : "new";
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
function runUnder({ db, table, sessions }: Scene, { processes }: Occupant): Observed | undefined {
  const runs = table.descendants(processes[0].pid).flatMap((process) => sessions.get(storedIdentity(process)) ?? []);
  return runs.flatMap((run) => agentOf(db, run)?.observed ?? []).sort((a, b) => (b.hookAt ?? 0) - (a.hookAt ?? 0))[0];
}

function running(scene: Scene, record: PaneRecord, pane: CapturedPane, occupant: Occupant) {
  const { kind, processes } = occupant;
  const tenant = tenantFor(scene, record, pane, occupant);
  record.tenant = tenant;
  const session = sessionOf(scene, tenant);
  const own = kind.profile?.ownStatus?.({ title: pane.title, processes }) ?? {};
  learnFrom(session, tenant);
  tenant.conversation = session?.id ?? own.conversation ?? tenant.conversation;

  const { output } = tenant;
  const reading = readingOf(kind, pane, output);
  const recorded = observedIn(scene.db, tenant);
  const look = lookOf(reading, own.state, scene.now.at, recorded);
  const observed = reduce(recorded, look);
  const { trouble, limit } = observed;
  // A loop's own runs are silent until they end, but their hooks are not.
  const run = kind.promptless ? runUnder(scene, occupant) : recorded;
  const pulse = [tenant.processes[0], run?.hookAt, reading.state, outputPulse(output)].join(" ");
  const { frozen, quiet } = track(scene, record, pane, pulse);
  const atRest = (reading.state === "idle" || reading.state === "failed") && own.state !== "working";
  const anyWay = !kind.profile && (atRest || tenant.background !== undefined);
  const children = kind.promptless ? [] : toolCandidates(occupant, scene.table, anyWay);
  if (atRest) tenant.background = children;
  const sight: Running = {
    is: "running",
    reading,
    hostSays: own.state,
    hooksSay: isAsking(recorded) ? "waiting" : recorded.turn.open ? "working" : undefined,
    trouble: trouble?.state === "stuck" ? undefined : trouble,
    // A command that a person runs through the agent, outside any turn, fires no hook.
    toolRunning:
      Boolean(run?.calls.length) || (!run?.turn.open && children.some((pid) => !tenant.background?.includes(pid))),
    suspended: !hasTerminal(processes[0]),
    frozen,
    quiet,
    mail: mailFor(scene, tenant, kind, observed, session),
    limit:
      limit?.resetAt === undefined || reading.retrying
        ? undefined
        : { isUp: limitIsUp(observed, scene.now.at), outlasted: limit.tries > 0 },
    owedNotice: tenant.notice !== undefined,
  };
  const guest = guestOf(occupant, scene.table);
  return { sight, look, inUse: guest && `${guest} is open in it` };
}

function track({ kinds, now, settings }: Scene, record: PaneRecord, { lines }: CapturedPane, pulse?: string) {
  const hash = digest(lines.join("\n"));
  const before = record.progress;
  const noise = record.tenant && kinds.named(record.tenant.kind).profile?.noise;
  const maskedHash = !pulse ? hash : before?.hash === hash ? before.maskedHash : digest(masked(lines, noise));
  record.progress = advance(before, { hash, maskedHash, pulse: pulse ?? "" }, now, settings.intervalMs);
  return record.progress;
}

/** `seen` is for the agent's record. */
export function gather(scene: Scene, record: PaneRecord, pane: CapturedPane): Evidence & { seen?: Observation } {
  const occupant = findOccupant(pane, scene.table, scene.kinds);
  if (!occupant) track(scene, record, pane);
  const seen = occupant ? running(scene, record, pane, occupant) : { ...absent(scene, record, pane), look: undefined };
  const ending = seen.sight.is === "gone" && { clean: seen.sight.ending.how === "clean", why: seen.sight.ending.why };
  const { tenant } = record;
  return {
    seen: ending ? { kind: "exit", ending } : seen.look,
    sight: seen.sight,
    refusal: tenant && refusalOf(scene, tenant),
    inUse: personAt(pane, scene.now.at, scene.settings.intervalMs) ?? seen.inUse,
    restartAgesMs: record.restarts.map((at) => scene.now.at - at),
  };
}
