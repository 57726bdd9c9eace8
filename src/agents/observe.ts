/** Records what was observed of an agent, and passes on what that changes: to the hub, and to `drain`. */
import { fireEvent } from "../drain/fire.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Hub, Report } from "../hub/hub.ts";
import { causesOf } from "../needs/causes.ts";
import { type Database, unsynced } from "../store/database.ts";
import { fileAgeMs, wallMs } from "../time.ts";
import { type Agent, readAgent, updateAgent } from "./record.ts";
import { type Observation, reduce } from "./reduce.ts";

/** A status file or a screen can be this far behind its host's hooks. */
export const lagMsMax = 2000;

/** Within this of its session's end, a process has exited or has gone on to another conversation. */
export const leavingMsMax = 5000;

/** A published reason fits a column, and the link's announcements. */
const reasonCharactersMax = 200;

/** A record is in this machine's private store, and its mail in a hub that may be elsewhere, or away. */
export interface Stores {
  db: Database;
  hub: Hub | undefined;
}

/** What everyone may know. What an agent asks is for its person alone. */
export function reportOf({ name, host, state, reason, observed }: Agent): Report {
  const told = state === "waiting" ? causesOf("running", observed, wallMs())[0]?.reason : reason;
  return { name, host, state, reason: told?.slice(0, reasonCharactersMax).toWellFormed() };
}

const isSameReport = (a: Report, b: Report) => a.state === b.state && a.reason === b.reason;

export async function publish({ db, hub }: Stores, agents: Agent[]): Promise<void> {
  for (let reports = agents.map(reportOf); hub && reports.length > 0; ) {
    await hub.reportAll(reports);
    // Another process may have recorded and published a later state in between.
    reports = reports.flatMap((sent) => {
      const latest = readAgent(db, sent.name);
      return latest && !isSameReport(reportOf(latest), sent) ? [reportOf(latest)] : [];
    });
  }
}

/** `drain` finds a death for itself, and ends the turn as failed. */
async function fireTurnEvents(before: Agent, { observed, session }: Agent): Promise<void> {
  if (!session || before.observed.end) return;
  const about = { host: session.host, session: session.id, owner: session.owner ?? undefined };
  const { end, turn, trouble } = observed;
  if (end?.source === "hook") {
    await fireEvent({ type: "server.instance.disposed", ...about }, { wait: hosts[session.host].hooks.awaitsEnd });
  } else if (!end && turn.open !== before.observed.turn.open) {
    const failed = trouble !== undefined;
    await fireEvent(turn.open ? { type: "turn.started", ...about } : { type: "session.idle", ...about, failed });
  }
}

/** Changes `agent` to match. Gives whether there is news to publish. `also` runs in the same transaction. */
export async function record(db: Database, agent: Agent, seen: Observation[], also?: () => void): Promise<boolean> {
  const before = await db.write(() => {
    also?.();
    return updateAgent(db, agent, seen);
  }, unsynced);
  if (before) await fireTurnEvents(before, agent);
  return before !== undefined && !isSameReport(reportOf(before), reportOf(agent));
}

/** As `record`, for many agents in one transaction. */
export async function recordAll(db: Database, all: { agent: Agent; seen: Observation[] }[]): Promise<void> {
  if (all.length === 0) return;
  const changes = await db.write(
    () => all.map(({ agent, seen }) => ({ agent, before: updateAgent(db, agent, seen) })),
    unsynced,
  );
  await Promise.all(changes.map(({ agent, before }) => before && fireTurnEvents(before, agent)));
}

/** Records and publishes. What is looked at again and again costs no write until it changes. */
export async function observe(stores: Stores, agent: Agent, ...seen: Observation[]): Promise<void> {
  if (JSON.stringify(seen.reduce(reduce, agent.observed)) === JSON.stringify(agent.observed)) return;
  if (await record(stores.db, agent, seen)) await publish(stores, [agent]);
}

/** Reads what the host says of itself, where it does: no hook reports Esc, or that an approval was given. */
export async function observeStatus(stores: Stores, agent: Agent): Promise<void> {
  const { session } = agent;
  const status = session && (await hosts[session.host].hooks.wake?.load())?.status?.(session);
  if (!status) return;
  const ageMs = Math.min(lagMsMax, status.modifiedAt === undefined ? lagMsMax : fileAgeMs(status.modifiedAt));
  await observe(stores, agent, { kind: "status", at: wallMs() - ageMs, state: status.state });
}
