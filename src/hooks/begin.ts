/** The start of a session: its name, its record, and its place in the hub. */

import { env } from "../env.ts";
import { errorMessage } from "../errors.ts";
import { nearestAgent } from "../hosts/agents.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Hub } from "../hub/hub.ts";
import { sameName, systemName } from "../hub/names.ts";
import { ownServer } from "../pane/tmux/variable.ts";
import { formatIdentity } from "../process/identity.ts";
import { readableSize } from "../runtime/long-file.ts";
import { turnIsOpen } from "../sessions/advance.ts";
import { parseName } from "../sessions/caller.ts";
import { chooseName, chooseRoom, isHeld } from "../sessions/naming.ts";
import {
  insertSession,
  progressOf,
  reclaimSession,
  sessionsById,
  sessionsByOwner,
  updateSession,
} from "../sessions/records.ts";
import { isLive, type Session } from "../sessions/session.ts";
import type { Stores } from "../sessions/stores.ts";
import type { setupFor } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";
import type { Call } from "./call.ts";
import { findSession } from "./find.ts";
import { logHookFailure } from "./log.ts";

type Settings = NonNullable<ReturnType<typeof setupFor>>;

function hasSessionAbove(db: Database, pid: number): boolean {
  const { agent } = nearestAgent(undefined, pid);
  if (!agent) return false;
  return sessionsByOwner(db, formatIdentity(agent.identity)).some(isLive) || hasSessionAbove(db, agent.process.pid);
}

/** A daemon's environment is that of whichever session started it. */
function askedName({ host, event, agent }: Call, isRoom: (name: string) => boolean): string | undefined {
  const typed = agent?.role === "daemon" ? undefined : env("BELAY_AS");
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

/** Ends the sessions that this process has moved on from, and gives them. */
function endEarlier(db: Database, { agent, owner, profile }: Call): Session[] {
  const earlier = agent?.role === "session" && owner ? sessionsByOwner(db, owner) : [];
  const left = earlier.filter((session) => !(profile.concurrent && turnIsOpen(session)));
  for (const session of left) {
    reclaimSession(db, session);
    updateSession(db, session, { ...progressOf(session), state: "ended" });
  }
  return left;
}

function place({ agent }: Call, headless: boolean) {
  const known = agent?.role !== "daemon" && !headless;
  const socket = known ? ownServer()?.socket : undefined;
  return { tmuxSocket: socket ?? null, pane: (socket && env("TMUX_PANE")) || null };
}

/** Undefined for a run that stays out of the team. */
export async function beginSession({ db, hub }: Stores, call: Call, cwd: string, settings: Settings) {
  const { host, id = "", agent, owner, input, profile } = call;
  const { project, mode, unattended } = settings;
  const args = agent?.args ?? [];
  const headless = hosts[host].process.headless(args);
  // A run that an agent started works for that agent, and mail would only spoil its answer.
  if (agent && headless && hasSessionAbove(db, agent.process.pid)) return undefined;
  // A token speaks as one name.
  const [fixed, { isMember, isAnothers, isRoom }] = await Promise.all([hub.identify([]), namesInUse(hub)]);
  const asked = askedName(call, isRoom);
  const transcript = input.transcript ?? profile.transcript?.({ id, cwd }) ?? null;
  const scanned = readableSize(transcript) ?? 0;
  const session = await db.write(() => {
    const { session: meanwhile } = findSession(db, call);
    if (meanwhile) return meanwhile;
    const [cleared] = endEarlier(db, call);
    if (fixed && isHeld(db, fixed)) return undefined;
    const [resumed] = sessionsById(db, host, id);
    // A run that was killed has left its note, whose place this one needs.
    if (resumed && !isLive(resumed)) {
      reclaimSession(db, resumed);
      updateSession(db, resumed, progressOf(resumed));
    }
    const wanted = [asked, resumed?.name, cleared?.name].filter((name) => name !== undefined);
    const name = fixed ?? chooseName(db, host, project.worktree, wanted, (name) => isRoom(name) || isAnothers(name));
    const room = chooseRoom(db, project.root, (room) => isMember(room) || sameName(room, name));
    const now = wallMs();
    return insertSession(db, {
      ...{ host, id, name, room, owner, shared: agent?.role !== "session", headless, project: project.root, cwd },
      ...place(call, headless),
      ...{ transcript, scanned, state: "idle", startedAt: now, eventAt: now, turnAt: null, tools: 0, prolonged: 0 },
      ...{ task: resumed?.task ?? null, mode, unattended, unchecked: hosts[host].process.unattended(args) },
      ...{ joined: false, greeted: false, watchFailedAt: null },
    });
  });
  if (session?.pane && !session.shared) await (await import("../pane/agents/noted.ts")).noteLaunch(db, session);
  return session;
}
