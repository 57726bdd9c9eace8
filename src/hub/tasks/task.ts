/** A task is a message that is owed a result. */

export const taskStates = ["blocked", "open", "taken", "done", "failed", "cancelled"] as const;
export type TaskState = (typeof taskStates)[number];

export const isClosed = (state: TaskState): boolean => state === "done" || state === "failed" || state === "cancelled";

export const eventKinds = [
  "add",
  "start",
  "offer",
  "take",
  "give",
  "reopen",
  "notice",
  "done",
  "fail",
  "cancel",
] as const;
export type EventKind = (typeof eventKinds)[number];

export const isClosing = (kind: EventKind): boolean => kind === "done" || kind === "fail" || kind === "cancel";

/** What `task done` saw of the repository that it ran in. It is the owner's word, and is only ever displayed. */
export interface Evidence {
  commit: string | null;
  branch: string | null;
  /** A count of files. */
  uncommitted: number | null;
}

/** Times are ISO 8601. */
export interface Task {
  id: string;
  at: string;
  from: string;
  /** The name or room that it was last given to. */
  to: string;
  /** Null while it waits for a taker, or has lost its owner. */
  owner: string | null;
  state: TaskState;
  body: string;
  after: string[];
  due: string | null;
  takenAt: string | null;
  closedAt: string | null;
  result: string | null;
  evidence: Evidence | null;
}

export interface HistoryEntry {
  /** Also the id of its mail, if it had any. */
  id: string;
  at: string;
  kind: EventKind;
  by: string;
  to: string | null;
  text: string | null;
}

export interface TaskWithHistory extends Task {
  history: HistoryEntry[];
}

/** The id of the message that says how it ended. */
export function closingOf({ history }: TaskWithHistory): string | undefined {
  return history.find(({ kind }) => isClosing(kind))?.id;
}

/** A `key` makes a retry by the same name change nothing twice. */
export interface TaskDraft {
  to: string;
  body: string;
  after?: string[];
  /** From now. */
  dueMs?: number;
  key?: string;
}

export interface Closing {
  how: "done" | "fail" | "cancel";
  text?: string;
  evidence?: Evidence;
}

export interface TaskQuery {
  /** Only those that this name asked for or owns, or that were given to this name or room. */
  name?: string;
  /** Closed ones too. */
  all?: boolean;
  /** Only the oldest so many after the task with this id. */
  after?: string;
  limit?: number;
  /** Leaves out tasks of which this name may see no mail. */
  visibleTo?: string;
}

export interface Notice {
  /** A task gets one notice for each key. */
  key: string;
  /** What follows `Task ID ("its first words")`, such as "is overdue". */
  text: string;
  /** Takes a room's task from this owner, if it still has it, and offers it again. */
  reopenFrom?: string;
}

/** On a message that hands a task over: what its reader can do now, which is nothing if it is closed or another's. */
export interface TaskLabel {
  id: string;
  next: "take" | "done" | null;
}
