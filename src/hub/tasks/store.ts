/** Tasks in the mail store: their events, and a row for each that sums its events up. */
import * as v from "valibot";
import { orUndefined, RefusedError, UnknownError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { isShared, tasksLinkFormat } from "../../store/link-schema.ts";
import { taskMigrations } from "../../store/task-schema.ts";
import { quoted } from "../../text/escape.ts";
import { didYouMean } from "../../text/suggest.ts";
import { isLinked } from "../local/linked.ts";
import { visibility } from "../local/visible.ts";
import { TaskEvent } from "./events.ts";
import { hasTasks, unclosedTasks } from "./glance.ts";
import { type Replayed, replay } from "./rules.ts";
import { isClosed } from "./task.ts";

/** Makes or migrates the tables. Call it before any change. */
export function prepareTasks(db: Database): void {
  const format = hasTasks(db) ? (db.get<{ format: number }>("SELECT format FROM task_format")?.format ?? 0) : 0;
  if (format === taskMigrations.length) return;
  if (format > taskMigrations.length) {
    throw new RefusedError(`the tasks in ${db.path} are a newer Belay's`, {
      hint: "they were left untouched: upgrade Belay",
    });
  }
  for (const step of taskMigrations.slice(format)) db.exec(step);
  db.run("UPDATE task_format SET format = ?", taskMigrations.length);
}

/** In the stream's order, and then those that have yet to come back from it. A sandbox may have spoilt any. */
export function eventsOf(db: Database, id: string): { event: TaskEvent; place: number | null }[] {
  const sql = "SELECT event, place FROM task_events WHERE task = ? ORDER BY place IS NULL, place, n";
  return db.all<{ event: string; place: number | null }>(sql, id).flatMap(({ event, place }) => {
    const parsed = orUndefined(() => v.parse(TaskEvent, JSON.parse(event)));
    return parsed ? { event: parsed, place } : [];
  });
}

export function findTask(db: Database, id: string): Replayed | undefined {
  return replay(eventsOf(db, id).map(({ event }) => event));
}

/** The tasks whose ids a query gives. */
export function findTasks(db: Database, sql: string, ...values: (string | number)[]): Replayed[] {
  return db.all<{ id: string }>(sql, ...values).flatMap(({ id }) => findTask(db, id) ?? []);
}

/** Gives a function that tells whether `viewer` may see a task, which takes seeing any of its mail. */
export function taskVisibility(db: Database, viewer: string | undefined): (id: string) => boolean {
  if (viewer === undefined) return () => true;
  const visible = visibility(db, viewer);
  const sql = "SELECT m.seq FROM task_events e JOIN messages m USING (id) WHERE e.task = ?";
  return (id) => db.all<{ seq: number }>(sql, id).some(({ seq }) => visible(seq));
}

/** The id of any of its mail will do. One that `viewer` may not see fails exactly as one that does not exist. */
export function requireTask(db: Database, typed: string, viewer?: string): Replayed {
  const visible = taskVisibility(db, viewer);
  const sql = "SELECT task AS id FROM task_events WHERE id = ?";
  const [task] = hasTasks(db) ? findTasks(db, sql, typed.trim().toLowerCase()) : [];
  if (task && visible(task.added.id)) return task;
  const known = hasTasks(db) ? db.all<{ id: string }>(`SELECT id FROM ${unclosedTasks}`) : [];
  const near = didYouMean(typed, known.map(({ id }) => id).filter(visible));
  throw new UnknownError(`no task has the id ${quoted(typed)}`, { hint: `${near}See: belay task list --all` });
}

/** When a name's task reached its owner. Triggers note that, since an older Belay's reader may be the one to mark it. */
export function deliveredAt(db: Database, id: string): number | null {
  return db.get<{ at: number | null }>("SELECT delivered_at AS at FROM tasks WHERE id = ?", id)?.at ?? null;
}

/** Rewrites a task's row from its events. */
export function refresh(db: Database, id: string): Replayed | undefined {
  const task = findTask(db, id);
  if (!task) return undefined;
  const { added, to, owner, state, mail, changedAt } = task;
  db.run(
    `INSERT INTO tasks (n, id, asker, target, owner, state, closed, after, mail, due, changed_at)
     SELECT n, id, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM task_events WHERE id = ?
     ON CONFLICT (id) DO UPDATE SET target = excluded.target, owner = excluded.owner, state = excluded.state,
       closed = excluded.closed, mail = excluded.mail, changed_at = excluded.changed_at,
       delivered_at = iif(mail IS excluded.mail, delivered_at, NULL)`,
    ...[added.by, to, owner, state, Number(isClosed(state)), added.after.join(" "), mail, added.due, changedAt, id],
  );
  // After a gap in the link, the mail may have come, and been read, before the task.
  db.run(
    `UPDATE tasks SET delivered_at = changed_at WHERE id = ? AND state = 'open' AND delivered_at IS NULL AND EXISTS (
       SELECT 1 FROM messages m CROSS JOIN receipts r USING (seq) JOIN names n ON n.id = r.member
       WHERE m.id = mail AND r.state AND n.name = owner)`,
    id,
  );
  return task;
}

/** Gives the task as it then stands. */
export function insertEvent(db: Database, event: TaskEvent, from: { here: boolean; place: number | null }) {
  const n = db.insert(
    "INSERT INTO task_events (id, task, kind, key, place, here, event) VALUES (?, ?, ?, ?, ?, ?, ?)",
    ...[event.id, event.task, event.kind, event.key ?? null, from.place, Number(from.here), JSON.stringify(event)],
  );
  const task = refresh(db, event.task);
  if (!task?.room) return task;
  if (event.kind === "offer")
    db.run("REPLACE INTO task_offers VALUES (?, ?, ?, ?, 0)", task.room, event.to, n, event.at);
  if (event.kind === "take") db.run("UPDATE task_offers SET took = 1 WHERE room = ? AND name = ?", task.room, event.by);
  return task;
}

/** Whether other machines have the task too, which is not so of one from before the link. */
export function isTeamTask(db: Database, id: string): boolean {
  return isLinked(db) && !db.get(`SELECT 1 FROM messages m WHERE id = ? AND NOT ${isShared("m.seq")}`, id);
}

/** An older link would send a task as plain mail, and its result would never come. */
export function requireLinkForTasks(db: Database): void {
  if (!isLinked(db) || db.get("SELECT 1 FROM link WHERE format >= ?", tasksLinkFormat)) return;
  throw new RefusedError("this machine's link was last started by a Belay that has no tasks", {
    hint: "start belay hub link again, or leave the team with: belay hub unlink",
  });
}

export function queueEvent(db: Database, event: TaskEvent, place: number | null = null): void {
  const sql = "INSERT INTO link_queue (about, name, value) VALUES ('task', ?, ?)";
  db.run(sql, event.id, JSON.stringify({ event, place }));
}
