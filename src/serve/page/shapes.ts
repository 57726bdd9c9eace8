/** What the page's routes answer. The browser code is checked against these too. They ship together, so may change. */
import type { Tokens } from "../../hosts/transcript-profile.ts";
import type { Member, Message, Receipt } from "../../hub/hub.ts";
import type { Owed } from "../../hub/owed/owed.ts";
import type { TaskState } from "../../hub/tasks/task.ts";
import type { Need } from "../../needs/list.ts";
import type { Status } from "../../status/fields.ts";
import type { FileEntry } from "../../team/files/manage.ts";

/** Only an operator gets where it is, what it runs and what it waits for. */
export interface Colleague extends Omit<Status, "tokens" | "session">, Pick<Member, "human" | "listening" | "rooms"> {
  restarting: boolean;
  inLoop: boolean;
  /** `waitsFor` as a sentence. */
  waiting: string | null;
}

export interface ShownNeed extends Need {
  /** What to do about it in a terminal. */
  next: string;
}

export interface Conversation {
  /** A room, or the other side of the viewer's direct messages. */
  name: string;
  kind: "room" | "member" | "system";
  removed: boolean;
  members: string[];
  /** The place of its newest message, or 0. */
  last: number;
  unread: number;
  /** The place of the oldest that is unread. */
  first: number | null;
}

/** A conversation in which someone wants the viewer. */
export interface Call {
  name: string;
  from: string;
  why: "waits" | "wrote" | "asks";
  count: number;
  excerpt: string;
  since: string;
  /** The place of the message to open at. */
  at: number;
}

/** A message for whose reply a `send --wait` is waiting. */
export interface Question extends Pick<Owed, "id" | "from" | "to" | "owner" | "text"> {
  thread: string;
  /** The conversation in which the viewer would answer it. Null if it is for someone else to answer. */
  answerIn: string | null;
}

export interface Lists {
  team: Colleague[];
  needs: ShownNeed[];
  calls: Call[];
  conversations: Conversation[];
  questions: Question[];
}

export interface Facts {
  me: string;
  operator: boolean;
  /** The count of agents in each state. */
  summary: string;
  alertsFailing: boolean;
  /** Which teams are down, and were not taken down. Only an operator is told their folders. */
  outage: string | null;
  unclosedTasks: number;
  /** Differs whenever a task has changed. */
  tasksVersion: string;
  /** The place of the newest message. */
  last: number;
}

export interface Overview extends Lists, Facts {
  now: string;
}

/** `put` has the items that are new or differ. `order` has every key, if those have changed. */
export type ListEvent = { [List in keyof Lists]: { type: List; put: Lists[List]; order?: string[] } }[keyof Lists];

export type PageEvent =
  | { type: "overview"; overview: Overview }
  | { type: "facts"; facts: Partial<Facts> }
  | ListEvent
  /** The mail store was written, so the receipts of the messages on screen are worth a look. */
  | { type: "receipts" };

/** What can change about a message after it is sent. */
export interface Progress {
  seq: number;
  receipts: Receipt[];
  replies: number;
}

export interface Preview {
  /** Exactly as it was written. */
  body: string;
  /** The size of the whole body, if `body` is only a part. */
  wholeBytes: number | null;
  /** In a search, where in `body` each match starts and ends. */
  marks?: [start: number, end: number][];
}

export interface Entry extends Message, Progress, Preview {
  thread: string;
  /** The id that opens its thread: the first message's, or its own if that one is private or has been pruned. */
  threadLink: string;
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

export interface TaskLine extends Pick<Owed, "id" | "from" | "to" | "owner" | "after" | "text"> {
  state: TaskState;
}

/** What costs too much to find out for every agent at each change. */
export interface AgentDetails {
  tokens: Tokens | null;
  files: FileEntry[];
}
