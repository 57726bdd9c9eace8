/** All that the checker may know of a run. Times are milliseconds on one clock. */

export const faultKinds = [
  "kill sender",
  "kill reader",
  "kill server",
  "kill watcher's owner",
  "close sender's pipe",
  "close reader's pipe",
  "stop lock holder",
  "stop sender",
  "stop reader",
  "stop server",
  "fill disk",
  "move store aside",
  "restore store",
] as const;

export type FaultKind = (typeof faultKinds)[number];

export interface Fault {
  kind: FaultKind;
  /** The index of the process that it hit. A full disk and a replaced store hit them all. */
  process?: number;
  from: number;
  until: number;
}

/** One run of one Belay command. */
export interface Lifetime {
  actor: string;
  /** It goes through `hub serve`. */
  remote: boolean;
  from: number;
  until: number;
  /** 128 + the signal if one ended it. Undefined if it never ended. */
  code?: number;
}

export interface Content {
  from: string;
  to: string;
  body: string;
}

export interface Sent extends Content {
  /** Whom the sender meant it for. */
  audience: string[];
  /** Undefined if the sender never heard that it was stored. It may arrive or not. */
  told?: Answer;
}

export interface Answer {
  id: string;
  owed: string[];
  /** When the call that got this answer began and ended. */
  from: number;
  until: number;
}

/** One of the files that were the mail store in turn. */
export interface Store {
  /** When it can have been the live one. A replacement takes time, so this overlaps with the next store's. */
  from: number;
  until: number;
  /** The id of each message that it held in the end, with the names for which that was pending. */
  messages: Map<string, string[]>;
  /** Each task by its id, with the count of replies to it that its asker was owed. */
  tasks: Map<string, { state: string; owner: string | null; news: number }>;
}

/** A `task` command that said it had succeeded. */
export interface TaskCall {
  kind: "add" | "take" | "done";
  id: string;
  name: string;
  from: number;
  until: number;
}

export interface Print extends Content {
  id: string;
  /** Whose mail it was read as. */
  name: string;
  process: number;
  at: number;
}

/** An error that a command reported. */
export interface Failure {
  process: number;
  /** When the call that failed began and ended. */
  from: number;
  until: number;
  text: string;
}

export interface Ledger {
  processes: Lifetime[];
  /** Each sender's messages are in the order that it sent them. */
  sent: Sent[];
  /** In the order that they were read. */
  printed: Print[];
  /** In the order that they ended. */
  taskCalls: TaskCall[];
  /** The mail that the tasks' asker read in the end. */
  results: string[];
  failures: Failure[];
  faults: Fault[];
  /** Oldest first. */
  stores: Store[];
}
