/** Exactly one taker: on one machine the write lock decides, and in a linked team the order of the stream. */
import { RefusedError } from "../../errors.ts";
import { elapsedMs } from "../../time.ts";
import { Wakeup } from "../../wakeup.ts";
import { checkKey } from "../draft.ts";
import type { Actor } from "../hub.ts";
import { connect } from "../local/membership.ts";
import { findHead } from "../local/messages.ts";
import type { NameRow } from "../local/names.ts";
import type { Parts } from "../local/parts.ts";
import { markTaken } from "../local/receipts.ts";
import { sameName } from "../names.ts";
import { checkAllowed, doneBefore, type View } from "./actions.ts";
import type { TaskEvent } from "./events.ts";
import { isUntaken, unclosedTasks } from "./glance.ts";
import { changeTasks, eventOn, type Ledger } from "./ledger.ts";
import { takeMsMax } from "./limits.ts";
import { shown } from "./read.ts";
import type { Replayed } from "./rules.ts";
import { findTask, isTeamTask, queueEvent, requireTask } from "./store.ts";
import type { Task } from "./task.ts";

/** The link rings when it has applied an entry, so this only covers a ring that is missed. */
const lookMs = 100;

function oldestOpen({ db }: Ledger, taker: NameRow): Replayed | undefined {
  const sql = `SELECT id, n FROM ${unclosedTasks} AND ${isUntaken} AND n > ?2 AND target IN (
    SELECT name FROM memberships JOIN names ON id = room WHERE member = ?1) ORDER BY n LIMIT 1`;
  for (let after = 0; ; ) {
    const row = db.get<{ id: string; n: number }>(sql, taker.id, after);
    if (!row) return undefined;
    const task = findTask(db, row.id);
    if (task?.state === "open" && task.owner === null) return task;
    after = row.n;
  }
}

function outOfReach(why: string): RefusedError {
  return new RefusedError(`nothing was taken, since the team's stream decides who takes a task, and ${why}`, {
    hint: "try again once belay hub link is connected. See: belay doctor",
  });
}

function requireStream({ db, holders }: Parts): void {
  const link = db.get<{ holder: number | null }>("SELECT holder FROM link");
  if (!link?.holder || !holders.isAlive(link.holder)) throw outOfReach("no link is running");
}

/** The taker has the task in hand, so its mail need not start another turn. */
function handToTaker({ db }: Ledger, taker: NameRow, task: Replayed): { task: Task } {
  const heads = task.history.flatMap(({ event }) => (event.kind === "notice" ? [] : (findHead(db, event.id) ?? [])));
  // The results of the tasks before it are only in the mail.
  if (task.added.after.length === 0) markTaken(db, taker.id, heads, new Set());
  return { task: shown(db, task) };
}

async function awaitEcho({ db, bell }: Parts, { id }: TaskEvent): Promise<void> {
  const wakeup = new Wakeup();
  const unlisten = bell.listen("mail", wakeup.ring);
  try {
    const end = elapsedMs() + takeMsMax;
    while (!db.get("SELECT 1 FROM task_events WHERE id = ?", id) && elapsedMs() < end) await wakeup.rest(lookMs);
  } finally {
    unlisten();
  }
}

/** Gives whether the stream has answered. If not, the take may yet reach it, so its withdrawal follows it there. */
function answeredOrWithdrawn(ledger: Ledger, take: TaskEvent): boolean {
  const { db } = ledger;
  if (db.get("SELECT 1 FROM task_events WHERE id = ?", take.id)) return true;
  db.run("DELETE FROM link_queue WHERE about = 'task' AND name = ?", take.id);
  ledger.record({ ...eventOn(findTask(db, take.task), { kind: "reopen", take: take.id }), was: take.by });
  return false;
}

/** With no id, the oldest open task of the taker's rooms, or null if there is none. */
export async function takeTask(parts: Parts, me: Actor, id?: string, options: View & { key?: string } = {}) {
  const { db, config } = parts;
  const { key, visibleTo } = options;
  checkKey(key);
  const attempt = (ledger: Ledger, asked?: TaskEvent): { task: Task | null } | { asked: TaskEvent } | "unanswered" => {
    const taker = connect(db, config, me);
    if (asked && !answeredOrWithdrawn(ledger, asked)) return "unanswered";
    const decided = asked && findTask(db, asked.task);
    const mine = decided && decided.take?.id === asked.id ? decided : doneBefore(db, taker, "take", key);
    if (mine && sameName(mine.owner, taker.name)) return handToTaker(ledger, taker, mine);
    const task = id === undefined ? oldestOpen(ledger, taker) : requireTask(db, id, visibleTo);
    if (!task) return { task: null };
    if (task.state === "taken" && sameName(task.owner, taker.name)) return handToTaker(ledger, taker, task);
    const event = eventOn(task, { kind: "take", key }, taker);
    checkAllowed(task, event);
    if (task.owner !== null || !isTeamTask(db, event.task)) return handToTaker(ledger, taker, ledger.record(event));
    requireStream(parts);
    queueEvent(db, event);
    return { asked: event };
  };
  for (let asked: TaskEvent | undefined; ; ) {
    const outcome: ReturnType<typeof attempt> = await changeTasks(parts, (ledger) => attempt(ledger, asked));
    if (outcome === "unanswered") throw outOfReach("it did not answer in time");
    if ("task" in outcome) return outcome.task;
    asked = outcome.asked;
    await awaitEcho(parts, asked);
  }
}
