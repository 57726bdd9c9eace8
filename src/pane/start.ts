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
import { wallMs } from "../time.ts";
import { bringUp } from "./act/bring-up.ts";
import { newPaneAgent } from "./agents/discover.ts";
import { type Launch, loadLaunch, saveLaunch } from "./agents/launch.ts";
import { splitArgs } from "./agents/split-args.ts";
import { agentPanes, claim, withEverySession } from "./find.ts";
import { watchdogLines } from "./lines.ts";
import { exclusively } from "./locks.ts";
import { describe, writeLog } from "./log.ts";
import { newRecord, type PaneAgent, type PaneRecord, saveRecords } from "./record.ts";
import { lookOf, reportNow } from "./report.ts";
import { type PaneResult, resultOf } from "./results.ts";
import { readSettings } from "./settings.ts";
import { membersOf, type Watchdog } from "./snapshot.ts";
import { inheritedEnvironment, launchFor, type StartRequest } from "./start-request.ts";
import { keepPane, openWindow } from "./tmux/control.ts";
import { withoutNotice } from "./tmux/dead-notice.ts";
import { listPanes, observeOne } from "./tmux/observe.ts";
import { askForWatch } from "./watchdogs.ts";

const defaultSession = "belay";

/** The pane that already has this name, or a new one. Call it within `exclusively`. */
async function paneFor(watchdog: Watchdog, request: StartRequest, launch: Launch, prepare: () => Promise<void>) {
  const { name, host } = request;
  const had = (await agentPanes(watchdog)).find(({ agent }) => sameName(agent.name ?? "", name));
  const hint = `choose another name, or first run: belay pane stop ${name}`;
  if (had && (!had.verdict || liveness(had.agent.processes[0]) === "alive")) {
    const old = loadLaunch(watchdog.db, had.record);
    const same = had.agent.kind === host && old?.cwd === launch.cwd && old.args.join("\0") === launch.args.join("\0");
    if (!same) throw new RefusedError(`${name} is already running in ${had.record.target}`, { hint });
    await prepare();
    return { record: had.record, into: undefined };
  }
  if (liveSessions(watchdog.db).some((session) => sameName(session.name, name))) {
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

async function run(
  watchdog: Watchdog,
  record: PaneRecord,
  into: "dead" | "placeholder",
  host: HostName,
  launch: Launch,
) {
  const agent = record.agent as PaneAgent;
  const { needsFirstPrompt, grammar, prompt } = hosts[host].screen;
  const greeting =
    needsFirstPrompt && splitArgs(launch.args, grammar).spent.length === 0 && !launch.args.includes("--");
  const argv = [...launch.program, ...launch.args, ...((greeting && prompt(watchdogLines.started, false)) || [])];
  const arrival = await bringUp(watchdog, record, into, { ...launch, argv, name: agent.name });
  if (!arrival.up) {
    // Starting it again would only repeat the mistake.
    agent.over = `it did not start: ${arrival.why}`;
    await saveRecords(watchdog.db, [Object.assign(record, { status: "DEAD", reason: agent.over })]);
    const words = withoutNotice((await observeOne(record))?.lines ?? []).filter(Boolean);
    throw new BelayError(`${host} did not start: ${arrival.why}`, {
      hint: [...words.slice(-5), `See: belay pane peek ${agent.name}`].join("\n  "),
    });
  }
  const { state, detail } = arrival.reading;
  agent.processes = arrival.processes;
  const members = await membersOf(watchdog.hub);
  await reportNow({ ...watchdog, members }, record, lookOf(arrival.reading, undefined, wallMs(), unobserved));
  const status = state === "waiting" ? "WAITING" : state === "idle" ? "IDLE" : "OK";
  const more = { waiting: `, and waiting for a person: ${detail}`, unknown: ", but its screen is not understood" };
  const reason = `started${state === "waiting" || state === "unknown" ? more[state] : ""}`;
  await saveRecords(watchdog.db, [Object.assign(record, { status, reason, action: "started" })]);
  await writeLog(describe(record));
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

export function startAgent(request: StartRequest): Promise<PaneResult> {
  const { name, host } = request;
  const launch = launchFor(request);
  return withEverySession(async (watchdog) => {
    const { db, hub } = watchdog;
    const prepare = async () => {
      if (!hub) throw new BelayError(`${name} was not started, since it could get no mail`);
      if ((await membersOf(hub)).get(name.toLowerCase())?.human) {
        throw new RefusedError(`${name} is a person`, { hint: "give the agent a name of its own" });
      }
      const before = setupFor(host, launch.cwd);
      const { changes, notes } = await setUp(host, { folder: launch.cwd, unattended: request.unattended || undefined });
      await hub.join({ name }, []);
      await explainWaking(request, launch, before?.unattended === true);
      if (changes.length === 0) return;
      await log.info(`set up ${host}: ${changes.map(({ path }) => path).join(", ")}`);
      for (const { detail, fix } of notes) await log.info(detail, fix);
    };
    const { record, into, lock } = await exclusively(async () => {
      const { record, into } = await paneFor(watchdog, request, launch, prepare);
      if (!into) return { record, into, lock: undefined };
      const lock = claim({ record });
      record.agent = { ...newPaneAgent(watchdog.kinds.named(host), launch.args, launch).agent, name };
      Object.assign(record, { status: "RESTARTING", reason: "starting", checkedAt: wallMs(), opened: true });
      Object.assign(record, { restarts: [], progress: undefined, told: undefined });
      await db.write(() => saveLaunch(db, record, launch));
      await saveRecords(db, [record]);
      return { record, into, lock };
    });
    if (into) await run(watchdog, record, into, host, launch).finally(lock?.release);

    await askForWatch(db, record, readSettings(), inheritedEnvironment());
    await ensureSupervisor();
    return resultOf(record, await membersOf(hub));
  });
}
