/** What the page's views answer. The browser code is checked against these too. They ship together, so may change. */
import type { AgentState, Member, Message, Receipt, Room } from "../../hub/hub.ts";

export type Status = AgentState | "unreachable" | "listening" | "person";

export interface Colleague extends Omit<Member, "activity"> {
  status: Status;
  /** The status in words. */
  label: string;
}

/** Something that waits on a person. */
export interface Need {
  /** The member or room to open. */
  name: string;
  cause: Status | "loop" | "mail";
  what: string;
  detail: string;
  since: string | null;
  /** The place of the message to open at. */
  at?: number;
}

/** The viewer's pending mail in one conversation. */
export interface Unread {
  name: string;
  count: number;
  /** The place of the oldest. */
  first: number;
}

export interface Overview {
  me: string;
  now: string;
  /** Agents, then people, then agents that have ended. */
  members: Colleague[];
  rooms: Room[];
  /** Those who wrote to the viewer lately, or whose mail is unread. */
  correspondents: string[];
  unread: Unread[];
  needs: Need[];
}

/** What can change about a message after it is sent. */
export interface Progress {
  seq: number;
  receipts: Receipt[];
  replies: number;
}

export interface Entry extends Message, Progress {
  /** The size of the whole body, if `body` is only its start. */
  wholeBytes: number | null;
  /** The message that this one answers, if the viewer may see it. */
  parent: { from: string; excerpt: string } | null;
}

export interface Stretch {
  /** Oldest first. */
  entries: Entry[];
  /** Whether there are more in the direction that was asked for. */
  more: boolean;
  /** The `after` that gives what follows. */
  end: number;
}
