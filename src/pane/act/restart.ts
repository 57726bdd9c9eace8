/** Restarts a pane's agent in place. The caller holds the pane's claim. */

import { unobserved } from "../../agents/reduce.ts";
import { errorMessage } from "../../errors.ts";
import { findProgram } from "../../process/find-program.ts";
import { type Identity, identityOf, liveness, parseIdentity, storedIdentity } from "../../process/identity.ts";
import { isInteractiveShell } from "../../process/shells.ts";
import { readTable } from "../../process/table.ts";
import { protection, terminate } from "../../process/terminate.ts";
import { wallMs } from "../../time.ts";
import { attempts } from "../agents/attempts.ts";
import { loadLaunch } from "../agents/launch.ts";
import { recollect } from "../agents/pane-agent.ts";
import { afterUpgrade, folderFor } from "../agents/relaunch.ts";
import { restartsMax } from "../decide.ts";
import { type PaneAgent, type PaneRecord, saveRecords } from "../record.ts";
import { lookOf, report, reportNow, want } from "../report.ts";
import type { Snapshot } from "../snapshot.ts";
import { keepPane } from "../tmux/control.ts";
import { observeOne } from "../tmux/observe.ts";
import { awaitVacancy, bringUp } from "./bring-up.ts";
import { typeLine } from "./type.ts";

/** Time for a host to save its conversation and run its last hook. */
const graceMs = 4000;

/** Ends the agent and all that it has started. Gives a reason if it could not. */
export async function endAgent(record: PaneRecord, agent: PaneAgent): Promise<string | undefined> {
  const pane = await observeOne(record);
  if (!pane) return "its pane has gone";
  const table = readTable();
  const own = agent.processes.filter((identity) => liveness(identity) === "alive").map(parseIdentity) as Identity[];
  const guarded = own.map((identity) => protection(identity)).find(Boolean);
  if (guarded) return `it cannot be ended from here: ${guarded}`;
  const root = table.get(pane.pid);
  if (!root || !isInteractiveShell(root)) await keepPane(pane.id);
  const under = own.flatMap(({ pid }) => table.descendants(pid)).filter(({ pid }) => !own.some((it) => it.pid === pid));
  const results = await Promise.all(own.map((identity) => terminate(identity, { graceMs })));
  await Promise.all([...new Set(under)].map((process) => terminate(identityOf(process))));
  return results.flatMap((result) => (result.ended ? [] : [`it cannot be ended: ${result.reason}`]))[0];
}

/** Gives what happened, or throws why nothing worked. */
async function revive(snapshot: Snapshot, record: PaneRecord, agent: PaneAgent): Promise<string> {
  const saved = loadLaunch(snapshot.db, record);
  if (!saved) throw new Error("how it was started is not known");
  const kind = snapshot.kinds.named(agent.kind);
  const launch = kind.host ? afterUpgrade(kind.host, saved) : saved;
  const known = await recollect(snapshot, record, agent);
  const ways = attempts(kind, launch, known);
  const { env } = launch;
  const cwd = kind.host ? folderFor(snapshot.db, kind.host, launch, known.conversation) : launch.cwd;
  if (env && !ways.some(({ argv: [program = ""] }) => findProgram(program, env.PATH, cwd))) {
    throw new Error(`cannot find the program ${launch.program[0]}`);
  }
  const startedAt = wallMs();
  await want(snapshot, agent, "restarted");
  const obstacle = await endAgent(record, agent);
  if (obstacle) throw new Error(obstacle);

  let failure = "";
  for (const { argv, conversation, notice, outcome } of ways) {
    const vacancy = await awaitVacancy(snapshot, record, agent.kind, startedAt);
    if (vacancy.is === "taken") throw new Error(vacancy.why);
    if (vacancy.is === "back") {
      Object.assign(agent, {
        processes: vacancy.occupant.processes.map(storedIdentity),
        down: undefined,
        observed: undefined,
      });
      await reportNow(snapshot, record, lookOf({ state: "unknown" }, undefined, wallMs(), unobserved));
      return "its own wrapper started it again";
    }
    const command = { argv, cwd, env, name: agent.name, output: agent.output };
    const sign = conversation ? kind.profile?.resumed : undefined;
    const arrival = await bringUp(snapshot, record, vacancy.is, command, sign);
    if (!arrival.up) {
      failure = arrival.why;
      continue;
    }
    const { kind: label, name, unchecked, output } = agent;
    const { processes, reading, steady } = arrival;
    record.agent = {
      kind: label,
      name,
      unchecked,
      output: output?.to === "elsewhere" ? undefined : output,
      shell: vacancy.is === "shell",
      processes,
      seenAt: wallMs(),
      conversation,
      task: known.task,
      notice,
    };
    await reportNow(snapshot, record, lookOf(reading, undefined, wallMs(), unobserved));
    await saveRecords(snapshot.db, [record]);
    const atPrompt = steady && (reading.state === "idle" || reading.state === "failed");
    if (notice && atPrompt && (await typeLine(record, kind, notice))) record.agent.notice = undefined;
    return reading.state === "unknown" ? `${outcome}, but its screen is not understood` : outcome;
  }
  throw new Error(failure);
}

/** Notes that a restart is under way. Save it before anything is ended, so that a watchdog which dies leaves word. */
export function beginRestart(record: PaneRecord, agent: PaneAgent, why: string): void {
  Object.assign(record, { status: "RESTARTING", reason: why, action: null });
  record.restarts = [...record.restarts, wallMs()].slice(-restartsMax);
  Object.assign(agent, { down: agent.down ?? why, over: undefined });
}

export async function restart(snapshot: Snapshot, record: PaneRecord): Promise<void> {
  const agent = record.agent as PaneAgent;
  const why = record.reason;
  try {
    const outcome = await revive(snapshot, record, agent);
    Object.assign(record, { action: "restarted", reason: `${why}; ${outcome}`, progress: undefined, told: undefined });
  } catch (error) {
    await want(snapshot, agent, "running");
    const status = liveness(agent.processes[0]) === "alive" ? "STUCK" : "DEAD";
    Object.assign(record, {
      status,
      action: "restart-failed",
      reason: `${why}; the restart failed: ${errorMessage(error)}`,
    });
    // The error can name a folder or a program's path, which mail must not.
    const news = { status, why: `${why}; the restart failed`, detail: record.reason };
    await report(snapshot, record, { kind: "unaided", news });
  }
  // The wait before the next try starts only now.
  record.restarts = record.restarts.map((at, index, all) => (index === all.length - 1 ? wallMs() : at));
  await saveRecords(snapshot.db, [record]);
}
