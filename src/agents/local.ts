import { observeDeath } from "../delivery/receipts.ts";
import { env } from "../env.ts";
import { openHub } from "../hub/open.ts";
import { type Alert, planAlerts } from "../needs/alerts/plan.ts";
import { reviewNeeds } from "../needs/review.ts";
import { clearUpAfterOutage } from "../pane/outage.ts";
import { willRestart } from "../pane/watchdogs.ts";
import { liveness } from "../process/identity.ts";
import { isLocked } from "../runtime/lock.ts";
import type { Database } from "../store/database.ts";
import { looking, ownsPrivateStore } from "../store/existing.ts";
import { limitLockWaits } from "../store/waiting.ts";
import { wallMs } from "../time.ts";
import { type Agent, allAgents } from "./record.ts";
import { reduce, standingOf } from "./reduce.ts";
import { ensureSupervisor, supervisorLockFile } from "./supervisor/start.ts";
import { hasWork, readTeam } from "./supervisor/team.ts";

/** A command that only looks should not wait long to write. The supervisor will record whatever it could not. */
const lockWaitsMsMax = 500;

export type LocalAgent = Agent & {
  /** It is dead, and a watchdog is going to bring it back. */
  willRestart: boolean;
};

async function recordDeaths(db: Database, dead: Agent[]): Promise<void> {
  using _waits = limitLockWaits(lockWaitsMsMax);
  const hub = await openHub({ patienceMs: 0 });
  try {
    for (const agent of dead)
      await observeDeath({ db, hub: agent.remote === Boolean(env("BELAY_URL")) ? hub : undefined }, agent);
  } finally {
    await hub.close();
  }
}

async function review(db: Database, agents: Agent[]): Promise<boolean> {
  using _waits = limitLockWaits(lockWaitsMsMax);
  return await reviewNeeds(db, agents);
}

/** A supervisor that is started with nothing to do would leave at once, and be started again at each look. */
async function hasWorkForSupervisor(db: Database): Promise<boolean> {
  // Mail that has nobody to go to stays in the plan for ever.
  const isOwed = ({ route, tries }: Alert) => route.key !== "mail" || tries > 0;
  return hasWork(readTeam(db)) || (await planAlerts(db)).alerts.some(isOwed);
}

async function clearUp(db: Database): Promise<void> {
  using _waits = limitLockWaits(lockWaitsMsMax);
  await clearUpAfterOutage(db);
}

async function refresh(db: Database): Promise<LocalAgent[]> {
  if (!isLocked(supervisorLockFile())) await clearUp(db).catch(() => {});
  const agents = allAgents(db);
  const dead = agents.filter(({ observed, process }) => !observed.end && liveness(process) === "dead");
  // The supervisor may have been killed with them.
  if (dead.length > 0) await recordDeaths(db, dead).catch(() => {});
  const changed = (await review(db, agents).catch(() => false)) || dead.length > 0;
  if (!isLocked(supervisorLockFile()) && (changed || (await hasWorkForSupervisor(db)))) await ensureSupervisor();
  return agents.map((agent) => {
    const observed = dead.includes(agent) ? reduce(agent.observed, { kind: "exit" }) : agent.observed;
    const standing = standingOf(agent.wanted, observed, wallMs());
    return {
      ...agent,
      ...standing,
      observed,
      willRestart: standing.state === "dead" && willRestart(db, agent.process),
    };
  });
}

/**
 * Brings this machine's records up to date, as the supervisor would, and gives them. None in a sandbox, or where the
 * private store cannot be read.
 */
export async function localAgents(): Promise<LocalAgent[]> {
  if (!ownsPrivateStore()) return [];
  return looking((db) => (db ? refresh(db) : [])).catch(() => []);
}
