/** Keeps what is known about a pane's agent up to date. */
import { split } from "shlex";
import { safeParse } from "valibot";
import { hostProcesses } from "../../hosts/processes.ts";
import { Name } from "../../hub/names.ts";
import { liveness } from "../../process/identity.ts";
import { readEnviron } from "../../process/read.ts";
import { isLive, type Session } from "../../sessions/session.ts";
import { loadRecords, type PaneRecord, type Tenant } from "../record.ts";
import type { Scene } from "../scene.ts";
import type { Pane } from "../tmux/observe.ts";
import { captureLaunch, loadLaunch, saveLaunch } from "./launch.ts";
import { type Occupant, storedIdentity } from "./occupant.ts";

const neverSeen = "it was never seen running, so its flags and environment are unknown";

/** The newest session that the agent's own process has run. */
export function sessionOf({ sessions }: Scene, tenant: Tenant): Session | undefined {
  const own = tenant.processes.flatMap((identity) => sessions.get(identity) ?? []).filter(({ shared }) => !shared);
  return own.sort((a, b) => b.run - a.run)[0];
}

/** Whether another process has taken up its conversation. */
export function hasMoved({ sessions }: Scene, { kind, conversation, processes }: Tenant): boolean {
  return [...sessions.values()]
    .flat()
    .some(
      (it) =>
        it.host === kind && it.id === conversation && !it.shared && !processes.includes(it.owner ?? "") && isLive(it),
    );
}

export function learnFrom(session: Session | undefined, tenant: Tenant): void {
  if (!session) return;
  tenant.name = session.name;
  tenant.conversation = session.id;
  tenant.task = session.task ?? tenant.task;
}

/** The record's tenant if it is this occupant, else a new one, whose launch is saved while it can still be read. */
export function tenantFor(scene: Scene, record: PaneRecord, pane: Pane, occupant: Occupant): Tenant {
  const { kind, args, processes } = occupant;
  const identities = processes.map(storedIdentity);
  const known = record.tenant;
  if (known?.kind === kind.label && known.processes.some((identity) => identities.includes(identity))) {
    return { ...known, processes: identities, seenAt: scene.now.at, down: undefined, over: undefined };
  }
  const refusal = kind.refusal(args);
  const launch = captureLaunch(occupant, pane, scene.table);
  const captured = typeof launch === "string" ? undefined : launch;
  saveLaunch(scene.db, record, captured);
  const profile = kind.host && hostProcesses[kind.host];
  const name = safeParse(Name, readEnviron(processes[0].pid)?.get("BELAY_AS"));
  // Its hooks give a second agent with the same variable another name, and have the last word.
  const taken = name.success && scene.liveNames().has(name.output.toLowerCase());
  return {
    kind: kind.label,
    name: name.success && !taken ? name.output : undefined,
    processes: identities,
    seenAt: scene.now.at,
    conversation: profile?.resumeId(args),
    refusal: kind.host && refusal ? refusal : typeof launch === "string" ? launch : undefined,
    unchecked: profile?.unattended(args) ? { folder: captured?.cwd ?? "/" } : undefined,
  };
}

function startWords({ startCommand }: Pane): string[] {
  try {
    const words = split(startCommand);
    // tmux quotes a command that it gave to a shell as one word.
    return words.length === 1 ? split(words[0] as string) : words;
  } catch {
    return [];
  }
}

/** An agent that came and went between two checks, as its hooks or the pane's own command show. */
export function missedTenant(scene: Scene, record: PaneRecord, pane: Pane): Tenant | undefined {
  const since = Math.max(record.checkedAt, scene.server.startedAt);
  const session = scene.sessionsByPane
    .get(pane.id)
    ?.find(({ tmuxSocket, startedAt }) => tmuxSocket === record.socket && startedAt > since);
  const missed = { seenAt: scene.now.at, refusal: neverSeen };
  if (session?.owner && !record.tenant?.processes.includes(session.owner) && liveness(session.owner) === "dead") {
    saveLaunch(scene.db, record, undefined);
    return { ...missed, kind: session.host, processes: [session.owner] };
  }
  if (record.tenant || !pane.exit) return undefined;
  const status = { pid: pane.pid, ppid: 0, state: "running", start: 0, pgid: 0, foregroundPgid: 0 } as const;
  const found = scene.kinds.of({ ...status, argv: startWords(pane) });
  return found && { ...missed, kind: found.label, processes: [] };
}

/** For a restart: the best that is known, with the host's own files as the last resort. */
export function recollect({ db, kinds }: Pick<Scene, "db" | "kinds">, record: PaneRecord, tenant: Tenant) {
  // Files that are named after a tmux session cannot tell two agents in it apart.
  const alone = !loadRecords(db, record.socket).some(
    (other) =>
      other.pane !== record.pane &&
      other.session === record.session &&
      other.tenant?.kind === tenant.kind &&
      !other.tenant.over,
  );
  const notes = alone
    ? kinds.named(tenant.kind).profile?.notes?.(record.session, loadLaunch(db, record)?.env ?? {})
    : {};
  return { conversation: tenant.conversation ?? notes?.conversation, task: tenant.task ?? notes?.task };
}
