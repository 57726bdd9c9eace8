/** What a pane shows of its agent, as observations for that agent's record. */
import { lagMsMax, leavingMsMax, publish, record } from "../agents/observe.ts";
import { type Agent, readAgent, replaceAgent, updateAgent } from "../agents/record.ts";
import { type Look, type Observation, type Observed, reduce, unobserved, type Wanted } from "../agents/reduce.ts";
import { env } from "../env.ts";
import { hostNames } from "../hosts/profile.ts";
import type { OwnStatus, Reading } from "../hosts/screen-profile.ts";
import { liveness } from "../process/identity.ts";
import { projectOf } from "../setup/settings.ts";
import { type Database, unsynced } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { enrol } from "./agents/enrol.ts";
import { loadLaunch } from "./agents/launch.ts";
import type { PaneAgent, PaneRecord } from "./record.ts";
import { limitEnd } from "./screen/limit.ts";
import { hubFailed, type Snapshot } from "./snapshot.ts";
import { serverPid } from "./tmux/listing.ts";

/** A screen, weighed with the host's title or status file. `known` dates a limit. */
export function lookOf(
  { state, detail, dialog, retrying }: Reading,
  hostSays: OwnStatus["state"],
  now: number,
  known: Observed,
): Look {
  const look = { kind: "screen", at: now - lagMsMax } as const;
  if (hostSays === "waiting" && state !== "waiting") return { ...look, state: "waiting" };
  const contradicts =
    hostSays === "working" ? state === "idle" || state === "failed" : hostSays === "idle" && state === "working";
  if (contradicts) return { ...look, state: "unknown" };
  const metAt = known.turn.at === undefined ? now : known.hookAt;
  const resetAt = state === "limited" && detail ? limitEnd(detail, now, metAt) : undefined;
  return { ...look, state, detail, dialog, retrying, resetAt };
}

/** The record of this pane's agent, if it has a name and the name is still its own. */
function agentIn(db: Database, { name, processes }: PaneAgent): Agent | undefined {
  const named = name ? readAgent(db, name) : undefined;
  return processes.includes(named?.process ?? "") ? named : undefined;
}

/** An agent with no name has no record, so its pane keeps what was observed. */
export function observedIn(db: Database, agent: PaneAgent): Observed {
  const observed = agentIn(db, agent)?.observed;
  return observed && !observed.end ? observed : (agent.observed ?? unobserved);
}

/** Gives a record to an agent that has run no hook, unless a running one has its name. Call it in a transaction. */
function adopt(db: Database, pane: PaneRecord, agent: PaneAgent, name: string): Agent | undefined {
  const process = agent.processes.at(-1) ?? null;
  const [held, own] = [readAgent(db, name), agentIn(db, agent)];
  const isFree = own
    ? own.observed.end?.source === "hook" && wallMs() - own.since > leavingMsMax
    : !held || held.observed.end || liveness(held.process) === "dead";
  if (!isFree || liveness(process) !== "alive") return undefined;
  const launch = loadLaunch(db, pane);
  const host = hostNames.find((it) => it === agent.kind);
  if (host && launch && !agent.refusal) {
    const where = { project: projectOf(launch.cwd).root, server: serverPid(pane.server) };
    enrol(db, { name, host, ...where, conversation: agent.conversation ?? null }, pane.pane, launch);
  }
  const place = { process, dir: launch?.cwd ?? null, socket: pane.socket, pane: pane.pane };
  const run = { name, host: agent.kind, wanted: "running", remote: Boolean(env("BELAY_URL")), ...place } as const;
  return replaceAgent(db, run, agent.observed ?? unobserved);
}

/** The record that `seen` belongs in. If its agent has none, the pane keeps it. */
export async function recordFor(snapshot: Pick<Snapshot, "db" | "members">, pane: PaneRecord, seen: Observation[]) {
  const { db, members } = snapshot;
  const { agent } = pane;
  if (!agent) return undefined;
  const member = members.get(agent.name?.toLowerCase() ?? "");
  const known = agentIn(db, agent);
  const isNew = member && !member.human && (!known || known.observed.end) && seen.some(({ kind }) => kind === "screen");
  const named = (isNew && (await db.write(() => adopt(db, pane, agent, member.name), unsynced))) || known;
  agent.observed = named ? undefined : seen.reduce(reduce, agent.observed ?? unobserved);
  return named;
}

/** Gives the record, if the agent has one. Save the pane's afterwards. */
export async function report(snapshot: Pick<Snapshot, "db" | "members">, pane: PaneRecord, ...seen: Observation[]) {
  const named = await recordFor(snapshot, pane, seen);
  if (named) await record(snapshot.db, named, seen);
  return named;
}

/** As `report`, for one agent whose state everyone should know at once. */
export async function reportNow(
  snapshot: Pick<Snapshot, "db" | "hub" | "members">,
  pane: PaneRecord,
  ...seen: Observation[]
) {
  const named = await report(snapshot, pane, ...seen);
  if (named) await publish(snapshot, [named]).catch(hubFailed);
}

/** Says beforehand that the agent's end is meant. */
export async function want({ db, hub }: Pick<Snapshot, "db" | "hub">, agent: PaneAgent, wanted: Wanted): Promise<void> {
  const named = agentIn(db, agent);
  if (!named || !(await db.write(() => updateAgent(db, named, [], wanted), unsynced))) return;
  await publish({ db, hub }, [named]).catch(hubFailed);
}
