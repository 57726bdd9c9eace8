/** Keeps what is known about a pane's agent up to date. */

import { safeParse } from "valibot";
import { isLive, type Session } from "../../agents/sessions.ts";
import { Name } from "../../hub/names.ts";
import { pidOf, storedIdentity } from "../../process/identity.ts";
import { readEnviron } from "../../process/read.ts";
import { loadRecords, type PaneRecord, type Tenant } from "../record.ts";
import type { Scene } from "../scene.ts";
import type { Pane } from "../tmux/listing.ts";
import { loadLaunch, saveLaunch } from "./launch.ts";
import type { Occupant } from "./occupant.ts";
import { sight } from "./sighting.ts";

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
  const { kind, processes } = occupant;
  const identities = processes.map(storedIdentity);
  const known = record.tenant;
  if (known?.kind === kind.label && known.processes.some((identity) => identities.includes(identity))) {
    // A launcher that is dying has lost its command line, and its death would go unseen if it were forgotten now.
    const [launcher] = known.processes;
    if (launcher && pidOf(launcher) === processes[0].ppid) identities.unshift(launcher);
    return { ...known, processes: identities, seenAt: scene.now.at, down: undefined, over: undefined };
  }
  const { tenant, launch } = sight(occupant, pane.pid, scene.table);
  saveLaunch(scene.db, record, launch);
  const name = safeParse(Name, readEnviron(processes[0].pid)?.get("BELAY_AS"));
  // Its hooks give a second agent with the same variable another name, and have the last word.
  const taken = name.success && scene.liveNames().has(name.output.toLowerCase());
  return { ...tenant, name: name.success && !taken ? name.output : undefined };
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

/** Why it may never be restarted or typed into. What the config allows is asked afresh, since it may have changed. */
export function refusalOf({ kinds }: Pick<Scene, "kinds">, tenant: Tenant): string | undefined {
  const kind = kinds.named(tenant.kind);
  return (kind.host ? undefined : kind.refusal([])) ?? tenant.refusal;
}
