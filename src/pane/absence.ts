/** The evidence for a pane in which no agent runs: whether one did, and how it ended. */

import { liveness, pidOf } from "../process/identity.ts";
import { isInteractiveShell } from "../process/shells.ts";
import { setupFor } from "../setup/settings.ts";
import { missedTenant } from "./agents/missed.ts";
import { foregroundOf } from "./agents/occupant.ts";
import { hasMoved, learnFrom, sessionOf } from "./agents/tenant.ts";
import type { Sight } from "./decide.ts";
import type { PaneRecord, Tenant } from "./record.ts";
import type { Scene } from "./scene.ts";
import { atEmptyShellPrompt, ending, type Remains } from "./screen/ending.ts";
import { withoutNotice } from "./tmux/dead-notice.ts";
import type { CapturedPane } from "./tmux/listing.ts";

function whoseStatus({ processes: [own], shell, output }: Tenant, pane: CapturedPane): Remains["status"] {
  if (!own || pidOf(own) === pane.pid) return "own";
  if (shell && pane.exit) return "shell";
  return output && output.to !== "file" ? "pipe" : "wrapper";
}

/** Codex and Gemini run under a launcher, which they outlive when it is killed. */
function launchedBy({ processes: [, ...inner] }: Tenant): Remains["launched"] {
  if (inner.length === 0) return undefined;
  return inner.some((identity) => liveness(identity) === "alive") ? "running" : "gone";
}

export function absent(scene: Scene, record: PaneRecord, pane: CapturedPane): { sight: Sight; inUse?: string } {
  const bystander = (what: string) => ({ sight: { is: "bystander", what } as const });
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
  const foreground = foregroundOf(pane, scene.table);
  const atShell = foreground !== undefined && isInteractiveShell(foreground);
  tenant.shell ||= atShell;
  const untouched = pane.sessionKeyAt < tenant.seenAt;
  const kind = scene.kinds.named(tenant.kind);
  // Silence proves a crash only if the hooks are still there, and matters only if nobody has moved on since.
  const recent = untouched || scene.now.at - tenant.seenAt < scene.settings.intervalMs * 2;
  const silent = session && recent && setupFor(session.host, session.cwd) ? false : undefined;
  const launched = kind.host && launchedBy(tenant);
  const found = ending({
    pane,
    status: whoseStatus(tenant, pane),
    goodbye: kind.profile?.goodbye,
    endReported: Boolean(session?.endedAt) || silent,
    untouched,
    launched,
    midTurn: kind.profile !== undefined && kind.read(withoutNotice(pane.lines)).state === "working",
  });
  const closed = tenant.shell && pane.exit && !pane.exit.signal;
  const how = tenant.down && !closed ? ({ how: "crash", why: tenant.down } as const) : found;
  // Only what the people have heard of is put to rest, however often it was looked at.
  const told = record.told === "DEAD";
  if (how.how === "crash") tenant.down = how.why;
  // A shell's notice can come a moment late, so an unknown ending gets a second look.
  else if (how.how === "clean" || told) Object.assign(tenant, { over: how.why, down: undefined });
  const sight = { is: "gone", ending: how } as const;
  if (pane.exit) return { sight };

  if (!atShell) {
    const inUse = `the pane now runs ${pane.command}`;
    // Hours later, when that program ends, nobody expects the agent to pop up.
    if (told) tenant.over ??= `${how.why}, and ${inUse}`;
    return { sight, inUse };
  }
  // What still runs draws over the shell's prompt, which is empty all the same if nobody has pressed a key.
  const free = (untouched && launched === "running") || atEmptyShellPrompt(pane, untouched);
  return { sight, inUse: free ? undefined : "its shell is not at an empty prompt" };
}
