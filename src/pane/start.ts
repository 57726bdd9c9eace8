/** Opens a named agent in tmux, set up and supervised. */

import { unobserved } from "../agents/reduce.ts";
import { liveSessions } from "../agents/sessions.ts";
import { ensureSupervisor } from "../agents/supervisor/start.ts";
import { mayWake } from "../delivery/plan.ts";
import { env } from "../env.ts";
import { BelayError, RefusedError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { HostName } from "../hosts/profile.ts";
import { sameName } from "../hub/names.ts";
import { log } from "../log.ts";
import { liveness } from "../process/identity.ts";
import { setupFor } from "../setup/settings.ts";
import { setUp } from "../setup/setup.ts";
import { beyondGrant } from "../store/failures.ts";
import { forgetEntry, readEntry, remember } from "../team/roster.ts";
import { ensureWorktree, foldersOfCommit, type Worktree } from "../team/worktrees.ts";
import { pause, realMs, wallMs } from "../time.ts";
import { awaitVacancy, bringUp } from "./act/bring-up.ts";
import { newPaneAgent } from "./agents/discover.ts";
import { type Launch, loadLaunch, saveLaunch } from "./agents/launch.ts";
import { folderFor } from "./agents/relaunch.ts";
import { splitArgs } from "./agents/split-args.ts";
import { agentPanes, claim, withEverySession } from "./find.ts";
import { exclusively } from "./locks.ts";
import { describe, writeLog } from "./log.ts";
import { clearUpAfterOutage } from "./outage.ts";
import { newRecord, type PaneAgent, type PaneRecord, saveRecords } from "./record.ts";
import { lookOf, reportNow } from "./report.ts";
import { type PaneResult, resultOf } from "./results.ts";
import { readSettings } from "./settings.ts";
import { membersOf, type Watchdog } from "./snapshot.ts";
import { lossOf, pastOf, type Way, waysToStart } from "./start-conversation.ts";
import { inheritedEnvironment, launchFor, placeOf, type StartRequest } from "./start-request.ts";
import { keepPane, openWindow } from "./tmux/control.ts";
import { withoutNotice } from "./tmux/dead-notice.ts";
import { serverPid } from "./tmux/listing.ts";
import { lastScreen, listPanes } from "./tmux/observe.ts";
import { askForWatch } from "./watchdogs.ts";

const defaultSession = "belay";

type Into = "dead" | "placeholder";

export class AlreadyRunningError extends RefusedError {}

/** An agent that has lost its pane, as to `tmux kill-server`, takes a moment to save its conversation and end. */
const endingMsMax = 10_000;

async function staysRunning({ db }: Watchdog, name: string, hasPane: boolean): Promise<boolean> {
  const running = () => liveSessions(db).find((session) => sameName(session.name, name));
  if (!hasPane && running()?.pane) {
    await log.info(`${name} has no pane here, and may be ending: waiting for that`);
    for (const end = realMs() + endingMsMax; running() && realMs() < end; ) await pause(100);
  }
  return running() !== undefined;
}

/** The pane that already has this name, or a new one. Call it within `exclusively`. */
async function paneFor(watchdog: Watchdog, request: StartRequest, launch: Launch, prepare: () => Promise<void>) {
  const { name, host } = request;
  const had = (await agentPanes(watchdog)).find(({ agent }) => sameName(agent.name, name));
  const hint = `choose another name, or first run: belay pane stop ${name}`;
  if (had && (!had.verdict || liveness(had.agent.processes[0]) === "alive")) {
    const old = loadLaunch(watchdog.db, had.record);
    // A first prompt is not remembered, so it is no difference to one that is to go on as before.
    const words = ({ args }: Launch) =>
      (request.resume ? splitArgs(args, hosts[host].screen.grammar).flags : args).join("\0");
    const same = had.agent.kind === host && old?.cwd === launch.cwd && words(old) === words(launch);
    if (!same) throw new AlreadyRunningError(`${name} is already running in ${had.record.target}`, { hint });
    await prepare();
    return { record: had.record, into: undefined };
  }
  if (await staysRunning(watchdog, name, had !== undefined)) {
    throw new RefusedError(`an agent named ${name} is already running`, {
      hint: "choose another name. See: belay hub who",
    });
  }
  await prepare();
  if (had?.pane.exit) return { record: had.record, into: "dead" as const };
  // The name moves on, so its old pane must not bring a second one back.
  if (had) await saveRecords(watchdog.db, [{ ...had.record, agent: undefined }]);

  const here = (await listPanes()).panes.find(({ id }) => id === env("TMUX_PANE"));
  const session = request.session ?? here?.session ?? readSettings().sessions[0] ?? defaultSession;
  const id = await openWindow(session, name, inheritedEnvironment());
  await keepPane(id);
  const server = await listPanes();
  const pane = server.panes.find((it) => it.id === id);
  if (!pane) throw new BelayError("the new pane was closed at once");
  return { record: newRecord(server, pane), into: "placeholder" as const };
}

/** Tries each way in turn. Gives the one that worked, and why the one before it did not. */
async function arrive(watchdog: Watchdog, record: PaneRecord, into: Into, launch: Launch, ways: Way[]) {
  const agent = record.agent as PaneAgent;
  let why: string | undefined;
  for (const way of ways) {
    if (why && (await awaitVacancy(watchdog, record, agent.kind, wallMs())).is !== "dead") break;
    const command = { ...launch, argv: way.argv, name: agent.name };
    const arrival = await bringUp(watchdog, record, why ? "dead" : into, command, way.sign);
    if (arrival.up) return { ...arrival, way, why };
    why = arrival.why;
  }
  // Starting it again would only repeat the mistake.
  agent.over = `it did not start: ${why}`;
  await saveRecords(watchdog.db, [Object.assign(record, { status: "DEAD", reason: agent.over })]);
  const words = withoutNotice(await lastScreen(record.pane)).filter(Boolean);
  throw new BelayError(`${agent.kind} did not start: ${why}`, {
    hint: [...words.slice(-5), `See: belay pane peek ${agent.name}`].join("\n  "),
  });
}

/** Records the agent that has come up. Gives what a person should know of it, if anything. */
async function recordArrival(
  watchdog: Watchdog,
  record: PaneRecord,
  arrival: Awaited<ReturnType<typeof arrive>>,
  loss?: string,
) {
  const { reading, processes, way } = arrival;
  const { state, detail } = reading;
  const agent = record.agent as PaneAgent;
  // The supervisor has the notice typed, so that the next agent need not wait for that.
  Object.assign(agent, { processes, notice: way.notice, conversation: way.conversation ?? agent.conversation });
  const members = await membersOf(watchdog.hub);
  await reportNow({ ...watchdog, members }, record, lookOf(reading, undefined, wallMs(), unobserved));
  const status = state === "waiting" ? "WAITING" : state === "idle" ? "IDLE" : "OK";
  const action = way.conversation && !loss ? "resumed" : "started";
  const seen = { waiting: `waiting for a person: ${detail}`, unknown: "its screen is not understood" };
  const shown = state === "waiting" || state === "unknown" ? seen[state] : undefined;
  const note = [loss, shown].filter(Boolean).join("; ") || undefined;
  const reason = note ? `${action}, ${state === "waiting" && !loss ? "and" : "but"} ${note}` : action;
  await saveRecords(watchdog.db, [Object.assign(record, { status, reason, action })]);
  await writeLog(describe(record));
  return note;
}

/** `wasUnattended` is how the project was set up for the host until now. */
async function explainWaking({ name, host, unattended }: StartRequest, { args, cwd }: Launch, wasUnattended: boolean) {
  if (unattended && !wasUnattended) {
    const project = setupFor(host, cwd)?.project.root;
    const undo = `to undo that: belay setup ${host} --no-unattended`;
    await log.warn(
      `mail now wakes every ${host} agent in ${project} whose permission checks are off, not only ${name}`,
      undo,
    );
  }
  if (!mayWake({ unchecked: hosts[host].process.unattended(args), unattended: unattended || wasUnattended })) {
    await log.warn(
      `${name} has its permission checks off, so mail will not wake it`,
      `to allow that: belay setup ${host} --unattended`,
    );
  }
}

/** Belay grants a sandbox only the mail folder, so more is for the user to grant. */
async function explainCommits({ name, host }: StartRequest, { args }: Launch, worktree: Worktree): Promise<void> {
  const grants = (await hosts[host].setup()).grantsFor?.(foldersOfCommit(worktree), args) ?? [];
  if (grants.length === 0) return;
  const risk =
    "the risk: it can then damage the repository's history, move other agents' branches, and point git in its " +
    "worktree at a config of its own. Never grant all of .git, whose hooks and config run outside the sandbox";
  await log.warn(
    `${name} must ask before each commit, since its sandbox cannot write its worktree's git data`,
    `to allow that, add to its args: ${JSON.stringify(grants)}\n  ${risk}`,
  );
}

/** Sets the host up for the project of `folder`, and says what that changed. */
export async function setUpAloud(host: HostName, folder: string, unattended?: true): Promise<void> {
  const { changes, notes } = await setUp(host, { folder, unattended });
  if (changes.length === 0) return;
  await log.info(`set up ${host}: ${changes.map(({ path }) => path).join(", ")}`);
  for (const { detail, fix } of notes) await log.info(detail, fix);
}

/** `note` is what a person should know of the start, if anything. */
export async function startAgent(request: StartRequest): Promise<{ pane: PaneResult; note?: string }> {
  const { name, host, rooms, session } = request;
  // First, since a sandbox's PATH and folders would give other errors, and a worktree would be left behind.
  const sandboxed = beyondGrant();
  if (sandboxed) throw sandboxed;
  const { cwd, project, worktree } = await placeOf(request);
  const launch = launchFor(request, cwd);
  // Before any lock is taken, since a checkout can be slow.
  if (worktree) await ensureWorktree(worktree);
  return withEverySession(async (watchdog) => {
    const { db, hub } = watchdog;
    const key = { name, project };
    const prepare = async () => {
      if (!hub) throw new BelayError(`${name} was not started, since it could get no mail`);
      if ((await membersOf(hub)).get(name.toLowerCase())?.human) {
        throw new RefusedError(`${name} is a person`, { hint: "give the agent a name of its own" });
      }
      const before = setupFor(host, cwd);
      await setUpAloud(host, cwd, request.unattended || undefined);
      await hub.join({ name }, rooms ?? []);
      await explainWaking(request, launch, before?.unattended === true);
      if (worktree) await explainCommits(request, launch, worktree);
    };
    await clearUpAfterOutage(db);
    const before = readEntry(db, key);
    const past = pastOf(db, before);
    const ways = waysToStart(request, launch, past);
    // A folder that is asked for anew is meant.
    const folder = before?.launch?.cwd === cwd ? folderFor(db, host, launch, ways[0]?.conversation) : cwd;
    const { record, into, lock } = await exclusively(async () => {
      const { record, into } = await paneFor(watchdog, request, launch, prepare);
      if (!into) return { record, into, lock: undefined };
      const lock = claim({ record });
      record.agent = { ...newPaneAgent(watchdog.kinds.named(host), launch.args, launch).agent, name };
      Object.assign(record, { status: "RESTARTING", reason: "starting", checkedAt: wallMs(), opened: true });
      Object.assign(record, { restarts: [], progress: undefined, told: undefined });
      await db.write(() => {
        saveLaunch(db, record, launch);
        // Its first hook tells it its role.
        const asked = {
          host,
          team: request.team ?? project,
          role: request.role || null,
          down: false,
          ...(rooms && { rooms }),
        };
        const conversation = ways[0]?.conversation ?? null;
        remember(db, {
          ...key,
          ...asked,
          conversation,
          launch: { ...launch, session },
          server: serverPid(record.server),
        });
      });
      await saveRecords(db, [record]);
      return { record, into, lock };
    });
    let note: string | undefined;
    try {
      const arrival = into && (await arrive(watchdog, record, into, { ...launch, cwd: folder }, ways));
      if (arrival) {
        const loss = lossOf(request, past, arrival, readEntry(db, key)?.conversation ?? null);
        if (loss) await log.warn(`${name}: ${loss.what}`, loss.hint);
        note = await recordArrival(watchdog, record, arrival, loss?.what);
      }
    } catch (error) {
      // A start that failed is not the one to repeat.
      await db.write(() => (before ? remember(db, before) : forgetEntry(db, key)));
      throw error;
    } finally {
      lock?.release();
    }
    await askForWatch(db, record, readSettings(), inheritedEnvironment());
    await ensureSupervisor();
    return { pane: resultOf(record, await membersOf(hub)), note };
  });
}
