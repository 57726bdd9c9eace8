/** The start of a session: its name, and its agent's new record. */

import { parseName } from "../agents/caller.ts";
import { agentsAbove, inheritedIds } from "../agents/my-agent.ts";
import { chooseName, chooseRoom, isExpectedBack, isHeld } from "../agents/naming.ts";
import { publish } from "../agents/observe.ts";
import { type Agent, allAgents, type Hooked, replaceAgent, updateAgent } from "../agents/record.ts";
import { unobserved } from "../agents/reduce.ts";
import { insertSession, sessionsById } from "../agents/sessions.ts";
import { env } from "../env.ts";
import { errorMessage } from "../errors.ts";
import type { AgentProcess } from "../hosts/agents.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Hub } from "../hub/hub.ts";
import { sameName, systemName } from "../hub/names.ts";
import { enrolSession } from "../pane/agents/enrol.ts";
import { isPiped } from "../pane/agents/output.ts";
import { ownServer } from "../pane/tmux/variable.ts";
import { formatIdentity } from "../process/identity.ts";
import { readEnviron } from "../process/read.ts";
import { readableSize } from "../runtime/long-file.ts";
import type { setupFor } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";
import type { Hook } from "./decode.ts";
import { findAgent } from "./find.ts";
import { logHookFailure } from "./log.ts";

type Settings = NonNullable<ReturnType<typeof setupFor>>;

/** One that was detached has no agent above it, but still has the variables that agents give their commands. */
function wasStartedByAgent(db: Database, runner: AgentProcess): boolean {
  const variables = readEnviron(runner.process.pid);
  if (Object.keys(inheritedIds((name) => variables?.get(name))).length > 0) return true;
  if (Object.values(hosts).some(({ process }) => variables?.get(process.commandVariable ?? ""))) return true;
  const running = allAgents(db).filter(({ observed }) => !observed.end);
  return agentsAbove(runner).some(({ identity }) =>
    running.some(({ process }) => process === formatIdentity(identity)),
  );
}

/** A daemon's environment is that of whichever session started it. */
function askedName({ host, event, runner }: Hook, isRoom: (name: string) => boolean): string | undefined {
  const typed = runner?.role === "daemon" ? undefined : env("BELAY_AS");
  try {
    const name = typed && parseName(typed, "BELAY_AS");
    if (name && isRoom(name)) throw new Error(`BELAY_AS is "${name}", which no member can be named`);
    return name;
  } catch (error) {
    logHookFailure({ host, event, message: errorMessage(error), hint: "the session was given another name" });
    return undefined;
  }
}

async function namesInUse(hub: Hub) {
  const [members, rooms] = await Promise.all([hub.who(), hub.rooms()]);
  const among = (list: { name: string }[]) => (name: string) =>
    sameName(name, systemName) || list.some((known) => sameName(known.name, name));
  // The same project on another machine must not share its agent's inbox by accident.
  const others = members.filter(({ human, remote }) => human || remote);
  return { isMember: among(members), isAnothers: among(others), isRoom: among(rooms) };
}

/** Ends what this process has moved on from, and gives it, the newest first. */
function endEarlier(db: Database, { runner, owner, profile }: Hook): Agent[] {
  const own = runner?.role === "session" ? allAgents(db).filter(({ process }) => process === owner) : [];
  const left = own.filter(({ observed }) => observed.offScreen || !(profile.concurrent && observed.turn.open));
  for (const agent of left) updateAgent(db, agent, [{ kind: "hook", at: wallMs(), step: "end" }]);
  return left.sort((a, b) => (b.session?.run ?? 0) - (a.session?.run ?? 0));
}

function placeOf({ runner }: Hook, headless: boolean) {
  const socket = runner?.role !== "daemon" && !headless ? (ownServer()?.socket ?? null) : null;
  return { socket, pane: (socket && env("TMUX_PANE")) || null };
}

/** Undefined for a run that stays out of the team. */
export async function begin(db: Database, hub: Hub, hook: Hook, cwd: string, settings: Settings) {
  const { host, id = "", runner, owner, input } = hook;
  const { project, mode, unattended } = settings;
  const args = runner?.args ?? [];
  const headless = hosts[host].process.headless(args, runner && isPiped(runner.process.pid));
  // A run that an agent started works for that agent, and mail would only spoil its answer.
  if (runner && headless && wasStartedByAgent(db, runner)) return undefined;
  // A token speaks as one name.
  const [fixed, { isMember, isAnothers, isRoom }] = await Promise.all([hub.identify([]), namesInUse(hub)]);
  const asked = askedName(hook, isRoom);
  const transcript = input.transcript ?? (await hosts[host].transcript()).locate({ id, cwd, transcript: null });
  const scanned = readableSize(transcript) ?? 0;
  const { socket, pane } = placeOf(hook, headless);
  let left: Agent[] = [];
  const agent = await db.write(() => {
    const meanwhile = findAgent(db, hook).agent;
    if (meanwhile) return meanwhile;
    left = endEarlier(db, hook);
    if (fixed && isHeld(db, fixed)) return undefined;
    const [resumed] = sessionsById(db, host, id);
    const names = [asked, resumed?.name, left[0]?.name].filter((name) => name !== undefined);
    const barred = (name: string) => isRoom(name) || isAnothers(name) || (headless && isExpectedBack(db, name));
    const name = fixed ?? chooseName(db, host, project.worktree, names, barred);
    const session = insertSession(db, {
      host,
      id,
      name,
      room: chooseRoom(db, project.root, (room) => isMember(room) || sameName(room, name)),
      owner,
      shared: runner?.role !== "session",
      headless,
      project: project.root,
      cwd,
      tmuxSocket: socket,
      pane,
      transcript,
      scanned,
      startedAt: wallMs(),
      endedAt: null,
      task: resumed?.task ?? null,
      mode,
      unattended,
      unchecked: hosts[host].process.unattended(args),
      joined: false,
      greeted: false,
      watchFailedAt: null,
    });
    const wanted = headless && !isExpectedBack(db, name) ? "nothing" : "running";
    const run = {
      name,
      host,
      wanted,
      process: owner,
      dir: cwd,
      socket,
      pane,
      remote: Boolean(env("BELAY_URL")),
      session,
    } as const;
    return replaceAgent(db, run, { ...unobserved, hookAt: session.startedAt }) as Hooked;
  });
  await publish(
    { db, hub },
    left.filter(({ name }) => !sameName(name, agent?.name)),
  );
  if (agent) await enrolSession(db, agent.session);
  return agent;
}
