import type { HostName, Mode } from "../hosts/profile.ts";
import type { HostSession } from "../hosts/wake-profile.ts";
import { liveness, pidOf } from "../process/identity.ts";
import { readStatus } from "../process/read.ts";

/**
 * `working`: a turn is open. `tool`: so is a tool call. `waiting`: for a person's permission or answer. `limited`: the
 * turn ran into a rate limit. `ended`: the host said so, or went on to another conversation.
 */
export type SessionState = "idle" | "working" | "tool" | "waiting" | "limited" | "ended";

/** One run of a host's conversation, as its hooks last described it. Times are epoch milliseconds. */
export interface Session extends HostSession {
  run: number;
  host: HostName;
  name: string;
  room: string;
  /** The owner may run other sessions too, as Codex's daemon does, so it says nothing about this one. */
  shared: boolean;
  /** It has no screen of its own, like `claude -p`. */
  headless: boolean;
  project: string;
  /** Unknown when the owner is shared or headless. */
  tmuxSocket: string | null;
  pane: string | null;
  /** How many bytes of the transcript have been searched for markers. */
  scanned: number;
  /** Hosts leave some changes unreported (Esc, a granted permission, some API errors), so weigh it with `eventAt`. */
  state: SessionState;
  startedAt: number;
  eventAt: number;
  /** When the open or the last turn began. Null before the first. */
  turnAt: number | null;
  /** Tool calls under way. */
  tools: number;
  /** How often mail has kept this turn from ending. */
  prolonged: number;
  /** The last prompt that a person gave. */
  task: string | null;
  mode: Mode;
  /** Its permission checks are off. */
  unchecked: boolean;
  /** The hub knows its name, room and keys. */
  joined: boolean;
  /** It has been told who it is. */
  greeted: boolean;
  watchFailedAt: number | null;
}

/** Whether mail may start a turn: with no permission checks, a colleague's words could run anything. */
export function mayWake({ unchecked, unattended }: Pick<Session, "unchecked" | "unattended">): boolean {
  return unattended || !unchecked;
}

/** An owner that cannot be seen counts as running. */
export function isLive({ state, owner }: Pick<Session, "state" | "owner">): boolean {
  return state !== "ended" && liveness(owner) !== "dead";
}

/** Suspended, as by Ctrl-Z. What is queued for it is not lost, however long that lasts. */
export function isStopped({ owner }: Pick<Session, "owner">): boolean {
  return readStatus(pidOf(owner))?.state === "stopped";
}
