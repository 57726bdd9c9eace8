/** Gathers one pane's evidence, and brings its record up to date. Nothing here acts. */

import { digest } from "#runtime/digest";
import { unknown } from "../hosts/screen-parts.ts";
import type { Reading } from "../hosts/screen-profile.ts";
import { storedIdentity } from "../process/identity.ts";
import { mayWake, type Session } from "../sessions/session.ts";
import { setupFor } from "../setup/settings.ts";
import { absent } from "./absence.ts";
import type { Kind } from "./agents/kinds.ts";
import { findOccupant, guestOf, hasTerminal, type Occupant, toolCandidates } from "./agents/occupant.ts";
import { type Output, outputPulse } from "./agents/output.ts";
import { learnFrom, refusalOf, sessionOf, tenantFor } from "./agents/tenant.ts";
import type { Evidence, Running } from "./decide.ts";
import { advance } from "./progress.ts";
import type { PaneRecord, Tenant } from "./record.ts";
import type { Scene } from "./scene.ts";
import { masked } from "./screen/mask.ts";
import { resetTime } from "./screen/reset-time.ts";
import type { CapturedPane, Pane } from "./tmux/listing.ts";

/** A person who has pressed a key this recently, or within the interval, is still at the pane. */
const typingMsMin = 10_000;

/** A stated time this shortly before a limit was first seen is today's, not tomorrow's. */
const limitUnseenMsMax = 15 * 60_000;

export function personAt(pane: Pane, now: number, intervalMs: number): string | undefined {
  if (pane.inMode) return "someone is scrolling in it";
  return now - pane.keyAt < Math.max(intervalMs, typingMsMin) ? "someone is typing in it" : undefined;
}

function mailFor({ members }: Scene, tenant: Tenant, occupant: Occupant, session?: Session): Running["mail"] {
  const member = tenant.name ? members.get(tenant.name.toLowerCase()) : undefined;
  if (!member?.waking || member.listening || member.human) return undefined;
  if (tenant.wokenFor === member.oldestUnreadAt) return "woken";
  const { host } = occupant.kind;
  const folder = session?.cwd ?? tenant.unchecked?.folder;
  const unchecked = Boolean(session?.unchecked || tenant.unchecked);
  const unattended = Boolean(unchecked && host && folder && setupFor(host, folder)?.unattended);
  return mayWake({ unchecked, unattended }) ? "new" : "barred";
}

function noteLimit(tenant: Tenant, reading: Reading, now: number, session?: Session): void {
  const text = reading.state === "limited" ? reading.detail : undefined;
  if (text === tenant.limit?.text) return;
  const notBefore = session?.turnAt ? session.eventAt : now - limitUnseenMsMax;
  tenant.limit = text === undefined ? undefined : { text, resetAt: resetTime(text, now, notBefore) };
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

/** The session that was last heard from among a loop's processes. */
function runUnder({ table, sessions }: Scene, { processes }: Occupant): Session | undefined {
  const runs = table.descendants(processes[0].pid).flatMap((process) => sessions.get(storedIdentity(process)) ?? []);
  return runs.sort((a, b) => b.eventAt - a.eventAt)[0];
}

function running(scene: Scene, record: PaneRecord, pane: CapturedPane, occupant: Occupant): Running {
  const { kind, processes } = occupant;
  const tenant = tenantFor(scene, record, pane, occupant);
  record.tenant = tenant;
  const session = sessionOf(scene, tenant);
  const own = kind.profile?.ownStatus?.({ title: pane.title, processes }) ?? {};
  learnFrom(session, tenant);
  tenant.conversation = session?.id ?? own.conversation ?? tenant.conversation;

  const { output } = tenant;
  const reading = readingOf(kind, pane, output);
  // A loop's own runs are silent until they end, but their hooks are not.
  const run = kind.promptless ? runUnder(scene, occupant) : session;
  const pulse = [tenant.processes[0], run?.eventAt, reading.state, outputPulse(output)].join(" ");
  const { frozen, quiet } = track(scene, record, pane, pulse);
  const atRest = reading.state === "idle" && own.state !== "working";
  const anyWay = !kind.profile && (atRest || tenant.background !== undefined);
  const children = kind.promptless ? [] : toolCandidates(occupant, scene.table, anyWay);
  if (atRest) tenant.background = children;
  noteLimit(tenant, reading, scene.now.at, session);
  return {
    is: "running",
    reading,
    hostSays: own.state,
    hooksSay: session?.state,
    // A granted permission fires no hook, so a wait that is no longer on the screen is a tool call. Nor does a command
    // that a person runs through the agent, outside any turn.
    toolRunning:
      run?.state === "tool" ||
      run?.state === "waiting" ||
      (run?.state !== "working" && children.some((pid) => !tenant.background?.includes(pid))),
    suspended: !hasTerminal(processes[0]),
    frozen,
    quiet,
    mail: mailFor(scene, tenant, occupant, session),
    limitHasReset: scene.now.at >= (tenant.limit?.resetAt ?? Number.POSITIVE_INFINITY),
    owedNotice: tenant.notice !== undefined,
  };
}

function track({ kinds, now, settings }: Scene, record: PaneRecord, { lines }: CapturedPane, pulse?: string) {
  const hash = digest(lines.join("\n"));
  const before = record.progress;
  const noise = record.tenant && kinds.named(record.tenant.kind).profile?.noise;
  const maskedHash = !pulse ? hash : before?.hash === hash ? before.maskedHash : digest(masked(lines, noise));
  record.progress = advance(before, { hash, maskedHash, pulse: pulse ?? "" }, now, settings.intervalMs);
  return record.progress;
}

export function gather(scene: Scene, record: PaneRecord, pane: CapturedPane): Evidence {
  const occupant = findOccupant(pane, scene.table, scene.kinds);
  if (!occupant) track(scene, record, pane);
  const guest = occupant && guestOf(occupant, scene.table);
  const seen = occupant
    ? { sight: running(scene, record, pane, occupant), inUse: guest && `${guest} is open in it` }
    : absent(scene, record, pane);
  const { tenant } = record;
  return {
    sight: seen.sight,
    refusal: tenant && refusalOf(scene, tenant),
    inUse: personAt(pane, scene.now.at, scene.settings.intervalMs) ?? seen.inUse,
    restartAgesMs: record.restarts.map((at) => scene.now.at - at),
  };
}
