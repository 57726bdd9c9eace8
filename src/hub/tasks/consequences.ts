/** What Belay does by itself when a task closes, a name goes, or two machines' changes cross. */
import { findName } from "../local/names.ts";
import { sameName } from "../names.ts";
import type { TaskEvent } from "./events.ts";
import { unclosedTasks } from "./glance.ts";
import { eventOn, type Ledger } from "./ledger.ts";
import { handTask } from "./offers.ts";
import type { Replayed } from "./rules.ts";
import { findTask, findTasks } from "./store.ts";
import { isClosed, isClosing } from "./task.ts";
import { stateWords } from "./wording.ts";

function waitingFor({ db }: Ledger, id: string): Replayed[] {
  return findTasks(db, `SELECT id FROM ${unclosedTasks} AND state = 'blocked' AND instr(after, ?) ORDER BY n`, id);
}

/** Tells the askers of `first`, and of all that wait behind those, that they cannot start. */
function warnBehind(ledger: Ledger, first: Replayed[], cause: Replayed): void {
  const { id } = cause.added;
  const queue = new Map(first.map((task) => [task.added.id, task]));
  for (const [blocked, task] of queue) {
    const text = `cannot start, since it waits for task ${id}, which ${stateWords(cause)}. To drop it: belay task cancel ${blocked}`;
    if (!ledger.notice(task, `after ${id}`, text)) continue;
    for (const next of waitingFor(ledger, blocked)) if (!queue.has(next.added.id)) queue.set(next.added.id, next);
  }
}

/** Starts a blocked task once all before it are done, or says that it never will. */
function reconsider(ledger: Ledger, task: Replayed): void {
  const before = task.added.waits.map((id) => findTask(ledger.db, id));
  for (const one of before) if (one && isClosed(one.state) && one.state !== "done") warnBehind(ledger, [task], one);
  if (!before.every((one) => one?.state === "done")) return;
  const event = eventOn(task, { kind: "start" });
  handTask(ledger, ledger.record(event), event);
}

export function afterClosing(ledger: Ledger, id: string): void {
  // Each is read again, since a warning to one goes on to those behind it.
  for (const { added } of waitingFor(ledger, id)) reconsider(ledger, findTask(ledger.db, added.id) as Replayed);
}

/** Takes a task from its owner, and offers it to its room if it has one. */
export function reopen(ledger: Ledger, task: Replayed): Replayed {
  const event = eventOn(task, { kind: "reopen" });
  const reopened = ledger.record(event);
  if (reopened.state === "open") handTask(ledger, reopened, event);
  return reopened;
}

/** Tells the askers of tasks whose owner or room has been removed. With `onlyOwn`, only those that asked here. */
export function afterRemoval(ledger: Ledger, onlyOwn = false): void {
  const sql = `SELECT id FROM ${unclosedTasks} AND (SELECT here FROM task_events WHERE id = t.id) >= ?
    AND NOT EXISTS (SELECT 1 FROM names WHERE name = coalesce(t.owner, t.target) AND NOT removed) ORDER BY n`;
  for (const found of findTasks(ledger.db, sql, Number(onlyOwn))) {
    const task = found.owner === null ? found : reopen(ledger, found);
    const { id } = task.added;
    const next = findName(ledger.db, task.to)
      ? `It is open to ${task.to} again.`
      : `Give it to another with "belay task give ${id} NAME", or cancel it.`;
    ledger.notice(
      task,
      `removed ${task.mail} ${found.owner ?? found.to}`,
      `has nobody to do it: ${found.owner ?? found.to} was removed. ${next}`,
    );
  }
}

/**
 * For an event of this machine's that has come back from the stream. All that came before it is now in view, so of two
 * machines that each did half of something, the later one finishes it.
 */
export function afterEcho(ledger: Ledger, event: TaskEvent): void {
  const task = findTask(ledger.db, event.task);
  if (!task || event.kind === "offer" || event.kind === "notice" || event.kind === "take") return;
  if (event.kind === "add") {
    if (task.state === "blocked") reconsider(ledger, task);
    return;
  }
  const applied = task.history.find((entry) => entry.event.id === event.id);
  // Two machines may well both start or reopen a task, and mean the same.
  const crossed = applied ? !sameName(applied.met, event.was) : event.kind !== "start" && event.kind !== "reopen";
  if (crossed) {
    const involved = [event.by, event.was, "to" in event ? event.to : null, applied?.met ?? null, task.owner];
    const text = `was changed on two machines at once, and in the end ${stateWords(task)}. See: belay task show ${event.task}`;
    ledger.notice(task, `crossed ${event.id}`, text, involved);
  }
  if (applied && isClosing(event.kind)) afterClosing(ledger, event.task);
}
