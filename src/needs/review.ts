/** The needs that open and close with no word from the agent, and so wait for the supervisor or for someone to look. */
import { record } from "../agents/observe.ts";
import type { Agent } from "../agents/record.ts";
import { orUndefined } from "../errors.ts";
import { loadRecords } from "../pane/record.ts";
import { covers } from "../pane/settings.ts";
import { isActive, type Watch, watches, willRestart } from "../pane/watchdogs.ts";
import { readProjects } from "../setup/settings.ts";
import { type Database, unsynced } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { causesOf, isSameCause } from "./causes.ts";
import { agentSource, forgetOldNeeds, hasOldNeeds, lastingNeeds } from "./store.ts";

/** Only its pane shows whether it quit or crashed, so no need opens until the watchdog over it has looked. */
function awaitsCheck(db: Database, { socket, pane, since }: Agent): boolean {
  const session = loadRecords(db, socket ?? "").findLast((it) => it.pane === pane)?.session;
  const isOver = (watch: Watch) => watch.socket === socket && (!session || covers(watch.sessions, session));
  return socket !== null && watches(db).some((watch) => isOver(watch) && isActive(watch) && watch.beatAt <= since);
}

function isAbandoned(db: Database, agent: Agent): boolean {
  const { state, wanted, observed, process, session } = agent;
  if (state !== "dead" || wanted !== "running" || observed.unaided) return false;
  // Once its hooks have been removed, every quit looks like a death.
  if (session && orUndefined(() => !readProjects()[session.project]?.[session.host])) return false;
  return !willRestart(db, process) && !awaitsCheck(db, agent);
}

/** As when a limit has run out, or the record is from before an upgrade. */
function isBehind(db: Database, { name, state, wanted, observed }: Agent): boolean {
  if (state === "dead" || state === "ended") return false;
  const [causes, needs] = [causesOf(wanted, observed, wallMs()), lastingNeeds(db, agentSource(name))];
  return causes.length !== needs.length || !causes.every(({ key }) => needs.some((it) => isSameCause(it.cause, key)));
}

/** Changes each of `agents` to match. Gives whether any was out of date. */
export async function reviewNeeds(db: Database, agents: Agent[]): Promise<boolean> {
  const [abandoned, behind] = [agents.filter((it) => isAbandoned(db, it)), agents.filter((it) => isBehind(db, it))];
  for (const agent of abandoned) {
    await record(db, agent, [{ kind: "unaided", news: { status: "DEAD", why: agent.reason ?? "it has died" } }]);
  }
  for (const agent of behind) await record(db, agent, []);
  if (hasOldNeeds(db)) await db.write(() => forgetOldNeeds(db), unsynced);
  return abandoned.length + behind.length > 0;
}
