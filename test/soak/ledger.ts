/** All that the checker may know of a run. Times are milliseconds on one clock. */

/** Each hits one process of the mail's path. These are all that the released Belay is held to. */
export const processFaults = [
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
] as const;

export const replacements = ["move store aside", "restore store"] as const;
export const outages = ["kill everything", "cut power"] as const;
export const teamFaults = ["kill agent", "kill live watcher", "kill supervisor", "kill link", "kill NATS"] as const;
export const faultKinds = [
  ...processFaults,
  "fill disk",
  ...replacements,
  ...outages,
  ...teamFaults,
  "upgrade",
] as const;

export type FaultKind = (typeof faultKinds)[number];

export const isAmong = (kinds: readonly FaultKind[], kind: FaultKind) => kinds.includes(kind);

export interface Span {
  from: number;
  until: number;
}

export const overlap = (a: Span, b: Span) => a.from <= b.until && b.from <= a.until;

/** How an actor gets to the hub: by its store, by either address of its server, or from a linked machine. */
export type Way = "local" | "socket" | "TCP" | "link";

export const isServed = (way: Way) => way === "socket" || way === "TCP";

/** The machine whose store it uses. */
export const machineOf = (way: Way) => (way === "link" ? "laptop" : "desk");

export type Machine = ReturnType<typeof machineOf>;

export interface Fault extends Span {
  kind: FaultKind;
  /** The index of the process that it hit, unless it hit them all. For a live watcher, that of its agent. */
  process?: number;
  /** For a power cut: the time up to which each machine's store is known to have been synced. */
  synced?: Record<Machine, number>;
}

/** One run of a Belay command, of an agent, or of a client that keeps one token. */
export interface Lifetime extends Span {
  actor: string;
  way: Way;
  /** 128 + the signal if one ended it. Undefined if it never ended. */
  code?: number;
  /** When each of its messages was read. */
  lines: number[];
  agent?: { name: string; conversation: string };
}

/** A million bodies are not kept, since each follows from these. */
export interface Sent {
  /** Its sender's name, and lane if that has several. */
  from: string;
  to: string;
  /** Its place among its sender's messages. */
  number: number;
  size: number;
  /** Whom the sender meant it for. */
  audience: string[];
  /** Undefined if the sender never heard that it was stored. It may arrive or not. */
  told: Answer | undefined;
}

/** Its span is that of the call that got it. */
export interface Answer extends Span {
  id: string;
  owed: string[];
}

/** One of the files that were the mail store in turn. A replacement takes time, so its span overlaps the next one's. */
export interface Store extends Span {
  /** The messages that were pending in the end, with the names for which they were. */
  pending: Map<string, string[]>;
  /** Each task by its id, with the count of replies to it that its asker was owed. */
  tasks: Map<string, { state: string; owner: string | null; news: number }>;
}

/** A `task` command that said it had succeeded. */
export interface TaskCall extends Span {
  kind: "add" | "take" | "done";
  id: string;
  name: string;
}

export interface Print {
  id: string;
  /** The message that it is, to the letter. Otherwise, the start of what was printed. */
  message: Sent | string;
  /** Whose mail it was read as. */
  name: string;
  process: number;
  /** Its index in that process's `lines`. */
  line: number;
  at: number;
}

/** An error that a command reported. Its span is that of the call that failed. */
export interface Failure extends Span {
  process: number;
  text: string;
}

export type Choice = "approve" | "deny";

/** An agent's request for approval. No two have the same command. */
export interface Request extends Span {
  command: string;
  process: number;
  /** What its hook gave the agent, if anything. */
  got?: Choice;
  /** What a person answered, with the error unless Belay said that it was applied. */
  given: { choice: Choice; error?: string }[];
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
  requests: Request[];
  /** Each was sent to an agent that was idle. `until` is when `belay wait` said that it was idle again. */
  nudges: { message: Sent; until: number }[];
  failures: Failure[];
  /** What hooks wrote in their log, each with the time in which it can have happened. */
  hookFailures: (Span & { text: string })[];
  /** In the order that they began. */
  faults: Fault[];
  /** Oldest first. */
  stores: Store[];
  /** For each message's id, the stores that held it in the end, oldest first. */
  holders: Map<string, Store[]>;
}
