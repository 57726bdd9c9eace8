/** Tasks as they are shown. */
import type { Database } from "../../store/database.ts";
import { iso } from "../../time.ts";
import { unknownName } from "../local/names.ts";
import { hasTasks, unclosedTasks } from "./glance.ts";
import type { Replayed } from "./rules.ts";
import { deliveredAt, findTask, requireTask, taskVisibility } from "./store.ts";
import { isClosed, type Task, type TaskQuery, type TaskWithHistory } from "./task.ts";

export function shown(db: Database, task: Replayed): Task {
  const { id, at, by, text, after, due } = task.added;
  const takenAt = task.take?.at ?? deliveredAt(db, id);
  return {
    id,
    at: iso(at),
    from: by,
    to: task.to,
    owner: task.owner,
    state: task.state === "open" && takenAt !== null ? "taken" : task.state,
    body: text,
    after,
    due: iso(due),
    takenAt: iso(takenAt),
    closedAt: isClosed(task.state) ? iso(task.changedAt) : null,
    result: task.result,
    evidence: task.evidence,
  };
}

export function showTask(db: Database, id: string, viewer?: string): TaskWithHistory {
  const task = requireTask(db, id, viewer);
  const history = task.history.map(({ event }) => ({
    id: event.id,
    at: iso(event.at),
    kind: event.kind,
    by: event.by,
    to: "to" in event ? event.to : null,
    text: event.kind === "notice" ? event.text : null,
  }));
  return { ...shown(db, task), history };
}

/** Oldest first. A removed name's tasks are still listed. */
export function listTasks(db: Database, { name, all, after, limit, visibleTo }: TaskQuery): Task[] {
  if (name !== undefined && !db.get("SELECT 1 FROM names WHERE name = ?", name)) throw unknownName(db, name);
  if (!hasTasks(db)) return [];
  const visible = taskVisibility(db, visibleTo);
  const sql = `SELECT id FROM ${all ? "tasks WHERE 1" : unclosedTasks} AND n > coalesce((SELECT n FROM tasks WHERE id = ?1), 0)
    AND (?2 IS NULL OR asker = ?2 OR owner = ?2 OR target = ?2) ORDER BY n LIMIT 500`;
  const tasks: Task[] = [];
  for (let last = after === undefined ? "" : requireTask(db, after, visibleTo).added.id; ; ) {
    const page = db.all<{ id: string }>(sql, last, name ?? null);
    if (page.length === 0) return tasks;
    for (const { id } of page) {
      const task = visible(id) && findTask(db, id);
      if (task && tasks.push(shown(db, task)) === limit) return tasks;
      last = id;
    }
  }
}
