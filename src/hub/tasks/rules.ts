/** How a task changes. Machines that hold the same events in the same order hold the same task. */
import { sameName } from "../names.ts";
import type { TaskEvent } from "./events.ts";
import type { EventKind, Evidence, TaskState } from "./task.ts";

/** A name's task is `open` here until it is taken by hand. Its delivery is no event: see `store.ts`. */
export interface TaskSnapshot {
  added: TaskEvent & { kind: "add" };
  state: TaskState;
  to: string;
  /** The last room that it was given to, to which it goes back if its owner is lost. */
  room: string | null;
  owner: string | null;
  /** The message that last handed it over. */
  mail: string | null;
  take: { id: string; at: number } | null;
  changedAt: number;
  result: string | null;
  evidence: Evidence | null;
}

type Change<Kind> = TaskEvent & { kind: Kind };

interface Rule<Kind> {
  from: TaskState[];
  may(task: TaskSnapshot, event: Change<Kind>): boolean;
  /** Left out if the event only goes into the history. */
  makes?(task: TaskSnapshot, event: Change<Kind>): Partial<TaskSnapshot>;
}

const unclosed: TaskState[] = ["blocked", "open", "taken"];

const anyone = () => true;

/** Its asker, its owner or a person. */
export const isParty = (task: TaskSnapshot, { by, person }: TaskEvent): boolean =>
  person || sameName(by, task.added.by) || sameName(by, task.owner);

const isAddressee = ({ owner, to, room }: TaskSnapshot, { by, was }: TaskEvent) =>
  sameName(was, owner) && (owner === null ? sameName(to, room) || sameName(to, by) : sameName(owner, by));

/** A blocked task stays so, and is handed over when it starts. */
const handed = (task: TaskSnapshot, { id }: TaskEvent): Partial<TaskSnapshot> =>
  task.state === "blocked" ? {} : { state: "open", mail: id, take: null };

const closed =
  (state: TaskState) =>
  (_: TaskSnapshot, { text, evidence }: Change<"done" | "fail" | "cancel">) => ({
    state,
    result: text || null,
    evidence,
  });

const rules: { [Kind in EventKind]: Rule<Kind> } = {
  add: { from: [], may: anyone },
  start: { from: ["blocked"], may: anyone, makes: (_, { id }) => ({ state: "open", mail: id }) },
  offer: { from: ["open"], may: anyone },
  take: {
    from: ["open"],
    may: isAddressee,
    makes: (_, { id, at, by }) => ({ state: "taken", owner: by, take: { id, at } }),
  },
  give: {
    from: unclosed,
    may: isParty,
    makes: (task, event) => ({
      ...handed(task, event),
      to: event.to,
      ...(event.room ? { room: event.to, owner: null } : { owner: event.to }),
    }),
  },
  reopen: {
    from: unclosed,
    may: ({ owner, take }, event) =>
      event.take ? event.take === take?.id : owner !== null && sameName(event.was, owner),
    makes: (task, event) => ({ ...handed(task, event), owner: null, to: task.room ?? task.to }),
  },
  notice: { from: [...unclosed, "done", "failed", "cancelled"], may: anyone },
  done: { from: ["open", "taken"], may: isParty, makes: closed("done") },
  fail: { from: unclosed, may: isParty, makes: closed("failed") },
  cancel: { from: unclosed, may: isParty, makes: closed("cancelled") },
};

/** The task after the event, or what forbids the event: the task's state, or who is acting. */
export function step(task: TaskSnapshot, event: TaskEvent): TaskSnapshot | "state" | "actor" {
  const { from, may, makes } = rules[event.kind] as Rule<EventKind>;
  if (!from.includes(task.state)) return "state";
  if (!may(task, event)) return "actor";
  return makes ? { ...task, ...makes(task, event), changedAt: event.at } : task;
}

export interface Replayed extends TaskSnapshot {
  /** The events that took effect. `met` is the task's owner just before each. */
  history: { event: TaskEvent; met: string | null }[];
}

/** Events that the rules forbid, as when two machines' have crossed, are passed over. Nothing until it is added. */
export function replay(events: TaskEvent[]): Replayed | undefined {
  const added = events.find((event) => event.kind === "add");
  if (!added) return undefined;
  const blocked = added.waits.length > 0;
  let task: TaskSnapshot = {
    added,
    state: blocked ? "blocked" : "open",
    to: added.to,
    room: added.room ? added.to : null,
    owner: added.room ? null : added.to,
    mail: blocked ? null : added.id,
    take: null,
    changedAt: added.at,
    result: null,
    evidence: null,
  };
  const history: Replayed["history"] = [{ event: added, met: null }];
  for (const event of events) {
    const next = step(task, event);
    if (typeof next === "string") continue;
    history.push({ event, met: task.owner });
    task = next;
  }
  return { ...task, history };
}
