/** Tasks as the board lists them: a line each, however long their texts. */
import type { Parts } from "../../hub/local/parts.ts";
import { listOwed } from "../../hub/owed/owed.ts";
import { hasTasks } from "../../hub/tasks/glance.ts";
import { shown } from "../../hub/tasks/read.ts";
import { findTask, taskVisibility } from "../../hub/tasks/store.ts";
import type { Database } from "../../store/database.ts";
import { excerpt } from "./preview.ts";
import type { TaskLine } from "./shapes.ts";

/** A column's worth. `task list --all` has the rest. */
const closedMax = 50;

export function tasksVersion(db: Database): string {
  const sql =
    "SELECT (SELECT max(n) FROM task_events) || ' ' || count(*) || ' ' || count(delivered_at) AS version FROM tasks";
  return (hasTasks(db) && db.get<{ version: string | null }>(sql)?.version) || "";
}

function lastClosed(db: Database, viewer: string | undefined): TaskLine[] {
  if (!hasTasks(db)) return [];
  const ids = db.all<{ id: string }>("SELECT id FROM tasks WHERE closed ORDER BY changed_at DESC").map(({ id }) => id);
  const latest = ids.values().filter(taskVisibility(db, viewer)).take(closedMax).toArray();
  return latest
    .flatMap((id) => findTask(db, id) ?? [])
    .map((task) => shown(db, task))
    .map((task) => ({ ...task, text: task.body }));
}

/** The unclosed ones, newest first, and then those that closed last. */
export function taskLines(hub: Parts, viewer: string | undefined): TaskLine[] {
  const unclosed = listOwed(hub, { viewer }).filter(({ kind }) => kind === "task");
  return [...unclosed.reverse(), ...hub.db.snapshot(() => lastClosed(hub.db, viewer))].map(
    ({ id, from, to, owner, state, after, text }) => ({ id, from, to, owner, state, after, text: excerpt(text) }),
  );
}
