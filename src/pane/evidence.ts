/** Gathers one pane's evidence, and brings its record up to date. Nothing here acts. */
import { digest } from "#runtime/digest";
import type { Reading } from "../hosts/pane-profile.ts";
import { liveness } from "../process/identity.ts";
import { mayWake, type Session } from "../sessions/session.ts";
import { setupFor } from "../setup/settings.ts";
import {
  findOccupant,
  foregroundOf,
  hasTerminal,
  isInteractiveShell,
  type Occupant,
  toolCandidates,
} from "./agents/occupant.ts";
import { hasMoved, learnFrom, missedTenant, sessionOf, tenantFor } from "./agents/tenant.ts";
import type { Evidence, Running, Sight } from "./decide.ts";
import { advance } from "./progress.ts";
import type { PaneRecord, Tenant } from "./record.ts";
import type { Scene } from "./scene.ts";
import { atEmptyShellPrompt, ending } from "./screen/ending.ts";
import { masked } from "./screen/mask.ts";
import { resetTime } from "./screen/reset-time.ts";
import type { CapturedPane, Pane } from "./tmux/observe.ts";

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

function running(scene: Scene, record: PaneRecord, pane: CapturedPane, occupant: Occupant): Running {
  const { kind, processes } = occupant;
  const tenant = tenantFor(scene, record, pane, occupant);
  record.tenant = tenant;
  const session = sessionOf(scene, tenant);
  const own = kind.profile?.ownStatus?.({ title: pane.title, processes }) ?? {};
  learnFrom(session, tenant);
  tenant.conversation = session?.id ?? own.conversation ?? tenant.conversation;

  const reading = kind.read(pane.lines);
  const { frozen, quiet } = track(scene, record, pane, `${tenant.processes[0]} ${session?.eventAt} ${reading.state}`);
  const children = kind.promptless ? [] : toolCandidates(occupant, scene.table);
  if (reading.state === "idle" && own.state !== "working") tenant.background = children;
  noteLimit(tenant, reading, scene.now.at, session);
  return {
    is: "running",
    reading,
    hostSays: own.state,
    hooksSay: session?.state,
    // A granted permission fires no hook, so a wait that is no longer on the screen is a tool call.
    toolRunning: session
      ? session.state === "tool" || session.state === "waiting"
      : children.some((pid) => !tenant.background?.includes(pid)),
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

function absent(scene: Scene, record: PaneRecord, pane: CapturedPane): { sight: Sight; inUse?: string } {
  const bystander = (what: string) => ({ sight: { is: "bystander", what } as const });
  track(scene, record, pane);
  const tenant = missedTenant(scene, record, pane) ?? record.tenant;
  record.tenant = tenant;
  if (!pane.exit && (scene.table.get(pane.pid)?.state ?? "zombie") === "zombie")
    return bystander("its process cannot be seen from here");
  if (!tenant) return bystander(pane.exit ? "not an agent, and it has ended" : "not an agent");
  if (tenant.over) return bystander(tenant.over);
  const [own] = tenant.processes;
  if (own && liveness(own) !== "dead") return bystander(`its ${tenant.kind} is not in view; left alone`);

  const session = sessionOf(scene, tenant);
  learnFrom(session, tenant);
  if (hasMoved(scene, tenant)) {
    // Its name is the other's now, and a restart would give one conversation two writers.
    Object.assign(tenant, { over: "it ended, and its conversation goes on elsewhere", name: undefined });
    return bystander(tenant.over ?? "");
  }
  const remains = {
    pane,
    direct: own?.startsWith(`${pane.pid}:`) ?? true,
    goodbye: scene.kinds.named(tenant.kind).profile?.goodbye,
    endReported: session && session.state === "ended",
  };
  const how = tenant.down ? ({ how: "crash", why: tenant.down } as const) : ending(remains);
  if (how.how === "crash") tenant.down = how.why;
  // A shell's notice can come a moment late, so an unknown ending gets a second look.
  else if (how.how === "clean" || record.status === "DEAD") tenant.over = how.why;
  const sight = { is: "gone", ending: how } as const;
  if (pane.exit) return { sight };

  const foreground = foregroundOf(pane, scene.table);
  if (!foreground || !isInteractiveShell(foreground)) {
    const inUse = `the pane now runs ${pane.command}`;
    // Hours later, when that program ends, nobody expects the agent to pop up.
    if (record.status === "DEAD") tenant.over ??= `${how.why}, and ${inUse}`;
    return { sight, inUse };
  }
  const empty = atEmptyShellPrompt(pane, pane.sessionKeyAt < tenant.seenAt);
  return { sight, inUse: empty ? undefined : "its shell is not at an empty prompt" };
}

export function gather(scene: Scene, record: PaneRecord, pane: CapturedPane): Evidence {
  const occupant = findOccupant(pane, scene.table, scene.kinds);
  const seen = occupant ? { sight: running(scene, record, pane, occupant) } : absent(scene, record, pane);
  const { tenant } = record;
  const kind = tenant && scene.kinds.named(tenant.kind);
  return {
    sight: seen.sight,
    // What the config allows is asked afresh, since it may have changed.
    refusal: (kind?.host ? undefined : kind?.refusal([])) ?? tenant?.refusal,
    inUse: personAt(pane, scene.now.at, scene.settings.intervalMs) ?? ("inUse" in seen ? seen.inUse : undefined),
    restartAgesMs: record.restarts.map((at) => scene.now.at - at),
  };
}
