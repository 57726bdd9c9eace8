/** What members do to tasks. Each is one transaction, and succeeds when it is repeated. */
import * as v from "valibot";
import { RefusedError, TooLargeError, UsageError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { quoted } from "../../text/escape.ts";
import { wallMs } from "../../time.ts";
import { bodyNotText, checkDraft, checkKey } from "../draft.ts";
import type { Actor } from "../hub.ts";
import { isLinked } from "../local/linked.ts";
import { connect } from "../local/membership.ts";
import { type NameRow, requireName } from "../local/names.ts";
import type { Parts } from "../local/parts.ts";
import { sameName } from "../names.ts";
import { afterClosing, reopen } from "./consequences.ts";
import { Evidence, type TaskEvent } from "./events.ts";
import { changeTasks, eventOn } from "./ledger.ts";
import { afterMax, dueMsMax, taskBytesMax } from "./limits.ts";
import { handTask } from "./offers.ts";
import { shown } from "./read.ts";
import { isParty, type Replayed, step } from "./rules.ts";
import { findTasks, isTeamTask, requireLinkForTasks, requireTask } from "./store.ts";
import { type Closing, isClosed, type Notice, type Task, type TaskDraft } from "./task.ts";
import { closingNews, stateWords } from "./wording.ts";

/** A sandbox or a person on this machine can read all mail anyway, so only a token's view is narrowed. */
export interface View {
  visibleTo?: string;
}

/** An event that breaks a limit could be neither read back nor sent. */
function checkText(text: string, key?: string): void {
  if (Buffer.byteLength(text) > taskBytesMax) {
    throw new TooLargeError("a task's text or result is over the limit of 512 KiB", {
      hint: "put it in a file, and give the path",
    });
  }
  if (!text.isWellFormed()) throw bodyNotText();
  checkKey(key);
}

/** Finds a retry: the task that already has this kind of event, by this name and with this key. */
export function doneBefore(db: Database, { name }: NameRow, kind: TaskEvent["kind"], key: string | undefined) {
  if (key === undefined) return undefined;
  return findTasks(db, "SELECT task AS id FROM task_events WHERE key = +? AND kind = ?", key, kind).find(
    ({ history }) => history.some(({ event }) => event.kind === kind && event.key === key && sameName(event.by, name)),
  );
}

/** Throws unless the rules allow the event. */
export function checkAllowed(task: Replayed, event: TaskEvent): void {
  const verdict = step(task, event);
  if (typeof verdict !== "string") return;
  const { id, by, waits } = task.added;
  const hint = `See: belay task show ${id}`;
  if (verdict === "actor" && event.kind !== "take") {
    const parties = `its asker (${by})${task.owner ? `, its owner (${task.owner})` : ""} or a person`;
    const next = task.owner === null && task.state === "open" ? `take it first: belay task take ${id}` : hint;
    throw new RefusedError(`only ${parties} may close task ${id} or hand it on`, { hint: next });
  }
  const why = task.state === "blocked" ? `is blocked, after ${waits.join(", ")}` : stateWords(task);
  throw new RefusedError(`task ${id} ${why}`, { hint });
}

/** Gives the ids of those that are not done yet. */
function stillToWaitFor(db: Database, before: Replayed[], linked: boolean): string[] {
  const undone = before.filter(({ state }) => state !== "done");
  for (const task of undone) {
    const { id } = task.added;
    if (isClosed(task.state)) {
      throw new RefusedError(`task ${id} ${stateWords(task)}, so one after it would never start`, {
        hint: "leave it out of --after, or add that work again first",
      });
    }
    if (linked && !isTeamTask(db, id)) {
      throw new RefusedError(`task ${id} is from before this machine was linked, so the team cannot wait for it`, {
        hint: "add this task once that one is done",
      });
    }
  }
  return undone.map(({ added }) => added.id);
}

export async function addTask(parts: Parts, me: Actor, draft: TaskDraft, { visibleTo }: View = {}): Promise<Task> {
  const { body, key, dueMs, after: typed = [] } = draft;
  checkText(body, key);
  checkDraft(draft);
  if (typed.length > afterMax) {
    throw new TooLargeError(`a task can wait for at most ${afterMax} others`, { hint: "gather them in steps" });
  }
  if (dueMs !== undefined && !(dueMs >= 0 && dueMs <= dueMsMax)) {
    throw new UsageError("a task can be due from now to 10 years ahead", { hint: "give another --due, or none" });
  }
  return changeTasks(parts, (ledger) => {
    const { db } = ledger;
    const asker = connect(db, parts.config, me);
    const first = doneBefore(db, asker, "add", key);
    if (first) {
      const { id, text, to, after } = first.added;
      const sameAfter = typed.every((one) => after.includes(one.trim().toLowerCase())) && after.length <= typed.length;
      if (text === body && sameName(to, draft.to) && sameAfter) return shown(db, first);
      throw new RefusedError(`the key ${quoted(key ?? "")} was already used for another task, ${id}`, {
        hint: `use a new key for a new task. See: belay task show ${id}`,
      });
    }
    requireLinkForTasks(db);
    const target = requireName(db, draft.to);
    const before = new Map(typed.map((id) => requireTask(db, id, visibleTo)).map((task) => [task.added.id, task]));
    const event = eventOn(
      undefined,
      {
        kind: "add",
        key,
        to: target.name,
        room: target.kind === "room",
        text: body,
        after: [...before.keys()],
        waits: stillToWaitFor(db, [...before.values()], isLinked(db)),
        due: dueMs === undefined ? null : Math.round(wallMs() + dueMs),
      },
      asker,
    );
    const task = ledger.record(event);
    handTask(ledger, task, event);
    return shown(db, task);
  });
}

/** An owner that was never handed the task need not hear that it has lost it. */
const knowingOwner = ({ owner, state }: Replayed) => (state === "blocked" ? null : owner);

export async function closeTask(parts: Parts, me: Actor, id: string, closing: Closing, view: View = {}): Promise<Task> {
  const { how, text = "" } = closing;
  checkText(text);
  const evidence = v.parse(v.fallback(v.nullable(Evidence), null), closing.evidence);
  return changeTasks(parts, (ledger) => {
    const { db } = ledger;
    const actor = connect(db, parts.config, me);
    const task = requireTask(db, id, view.visibleTo);
    const event = eventOn(task, { kind: how, text, evidence }, actor);
    if (isParty(task, event) && task.history.some(({ event }) => event.kind === how)) return shown(db, task);
    checkAllowed(task, event);
    const closed = ledger.record(event);
    ledger.tell(closed, event, [task.added.by, knowingOwner(task)], closingNews(closed));
    afterClosing(ledger, task.added.id);
    return shown(db, closed);
  });
}

export async function giveTask(parts: Parts, me: Actor, id: string, to: string, options: View & { key?: string } = {}) {
  const { key } = options;
  checkKey(key);
  return changeTasks(parts, (ledger): Task => {
    const { db } = ledger;
    const actor = connect(db, parts.config, me);
    const task = requireTask(db, id, options.visibleTo);
    const target = requireName(db, to);
    const event = eventOn(task, { kind: "give", key, to: target.name, room: target.kind === "room" }, actor);
    const last = task.history.findLast(({ event }) => event.kind === "give")?.event;
    const mine = sameName(last?.by, actor.name);
    const there = target.kind === "room" ? task.owner === null && sameName(task.to, to) : sameName(task.owner, to);
    // Whoever gave it away is no party to it any more, and it may have been closed since.
    const repeated = there && (mine || (isParty(task, event) && !isClosed(task.state)));
    if (repeated || doneBefore(db, actor, "give", key)) return shown(db, task);
    checkAllowed(task, event);
    const given = ledger.record(event);
    handTask(ledger, given, event);
    ledger.notice(given, `given ${event.id}`, `was given to ${target.name}.`, [knowingOwner(task)], actor);
    return shown(db, given);
  });
}

/** Belay's own word to the asker of a task that is not closed. Gives whether it was news. */
export async function noticeTask(parts: Parts, id: string, { key, text, reopenFrom }: Notice): Promise<boolean> {
  checkText(text, key);
  return changeTasks(parts, (ledger) => {
    const task = requireTask(ledger.db, id);
    if (isClosed(task.state)) return false;
    const lost = task.room !== null && reopenFrom !== undefined && sameName(task.owner, reopenFrom);
    if (!ledger.notice(task, key, lost ? `${text} It is open to ${task.room} again.` : text)) return false;
    if (lost) reopen(ledger, task);
    return true;
  });
}
