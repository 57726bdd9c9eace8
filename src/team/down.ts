/** `belay down`: ends a project's agents, and keeps what `up` needs. */
import { publish } from "../agents/observe.ts";
import { type Agent, allAgents, updateAgent } from "../agents/record.ts";
import { watchLockFile } from "../agents/sessions.ts";
import { supervisorLockFile } from "../agents/supervisor/start.ts";
import { deadlineMsDefault } from "../drain/library/events.ts";
import { endDeadTurns } from "../drain/recover.ts";
import { RefusedError, UnknownError } from "../errors.ts";
import { log } from "../log.ts";
import { stopByName } from "../pane/named.ts";
import { clearUpAfterOutage } from "../pane/outage.ts";
import { readSettings } from "../pane/settings.ts";
import { hubFailed, type Watchdog, withWatchdog } from "../pane/snapshot.ts";
import { liveness, ownIdentity } from "../process/identity.ts";
import { isInside } from "../project/repository.ts";
import { exists } from "../runtime/files.ts";
import { isLocked } from "../runtime/lock.ts";
import { projectOf } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { eraseDeleted } from "../store/private.ts";
import { elapsedMs, pause } from "../time.ts";
import { failure, inTurn, pick, type TeamResult } from "./results.ts";
import { type Entry, entriesOf, isRunning, presenceOf, recordOf, remember } from "./roster.ts";
import { removeWorktree, worktreeOf } from "./worktrees.ts";

/** Telemetry has its deadline. A watcher and the supervisor each notice within a second that they are not needed. */
const leavingMsMax = deadlineMsDefault + 1000;
const lookMs = 25;

async function stop({ db, hub }: Watchdog, entry: Entry): Promise<TeamResult> {
  const { name, project, host, launch } = entry;
  const before = recordOf(db, entry);
  const dir = launch?.cwd ?? before?.dir ?? null;
  const presence = presenceOf(entry, before);
  if (presence === "running" && !before?.pane)
    return { name, action: "kept", dir, reason: "it has no tmux pane of its own; quit it where it runs" };
  const wanted = presence === "left" ? "stopped" : "down";
  const mark = (down: boolean) => db.write(() => remember(db, { name, project, host, down }));
  // First, so that `up` brings it back even if this is cut short.
  if (presence !== "left") await mark(true);
  try {
    // A dead one's pane goes too, or the watchdog would restart it.
    if (before) await stopByName(name, wanted);
  } catch (error) {
    const hasNoPane = error instanceof UnknownError;
    if (!hasNoPane || presence === "running") {
      await mark(entry.down);
      const hint = `run this inside that server: tmux -S ${before?.socket} attach`;
      return failure(name, dir, hasNoPane ? new RefusedError("its pane is on another tmux server", { hint }) : error);
    }
  }
  const agent = recordOf(db, entry);
  if (agent && (await db.write(() => updateAgent(db, agent, [{ kind: "exit" }], wanted))))
    await publish({ db, hub }, [agent]).catch(hubFailed);
  if (presence === "down" || presence === "left") return { name, action: "kept", dir, reason: "it was not running" };
  return { name, action: "stopped", dir, reason: presence === "lost" ? "it had ended already" : null };
}

/** Removes its worktree if that is safe, and gives a note that says which it did. */
async function clean(db: Database, { name, project }: Entry): Promise<string | undefined> {
  const path = worktreeOf(project, name);
  if (!exists(path)) return undefined;
  const user = allAgents(db).find((agent) => isRunning(agent) && isInside(agent.dir ?? "", path));
  const why = user ? `${user.name} is running in it` : await removeWorktree(project, name);
  return why ? `its worktree stays: ${why}` : "its worktree was removed";
}

/** Belay's own processes end by themselves, once their agents have and the last telemetry is out. */
async function awaitHelpers(db: Database, stopped: Agent[]): Promise<void> {
  const locks = stopped.flatMap(({ session }) => (session ? watchLockFile(session) : []));
  if (!allAgents(db).some(isRunning)) locks.push(supervisorLockFile());
  const holders = "SELECT holder FROM drain_events UNION SELECT holder FROM drain_spool";
  const isDelivering = ({ holder }: { holder: string | null }) =>
    holder !== ownIdentity() && liveness(holder) === "alive";
  const isBusy = () => locks.some(isLocked) || db.all<{ holder: string | null }>(holders).some(isDelivering);
  for (const deadline = elapsedMs() + leavingMsMax; isBusy() && elapsedMs() < deadline; ) await pause(lookMs);
}

export async function down(options: { names: string[]; clean: boolean }): Promise<TeamResult[]> {
  const { names } = options;
  const team = projectOf(process.cwd()).root;
  const chosen = (db: Database | undefined) => {
    const entries = db ? entriesOf(db, team) : [];
    return names.length > 0 ? pick(entries, names) : entries;
  };
  const work = async (watchdog: Watchdog) => {
    const { db } = watchdog;
    await clearUpAfterOutage(db);
    const entries = chosen(db);
    const results: TeamResult[] = [];
    for (const entry of entries) {
      const presence = presenceOf(entry, recordOf(db, entry));
      if (presence === "running") await log.info(`stopping ${entry.name}`);
      const result = await stop(watchdog, entry);
      const cleaned = options.clean ? await clean(db, entry) : undefined;
      // One that quit long ago is no longer of the team.
      if (presence !== "left" || names.length > 0 || cleaned)
        results.push({ ...result, reason: [result.reason, cleaned].filter(Boolean).join("; ") || null });
    }
    await endDeadTurns();
    const agents = entries.flatMap((entry) => recordOf(db, entry) ?? []);
    await awaitHelpers(
      db,
      agents.filter((agent) => !isRunning(agent)),
    );
    eraseDeleted(db);
    return results;
  };
  return (await looking(chosen)).length === 0 ? [] : inTurn(() => withWatchdog(readSettings(), work));
}
