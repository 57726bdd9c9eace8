/** Tasks' events from the stream. Each gets a place, the same on every machine, and `replay` goes by places. */
import { hasTasks, unclosedTasks } from "../../hub/tasks/glance.ts";
import { eventsOf, insertEvent, isTeamTask, prepareTasks, queueEvent, refresh } from "../../hub/tasks/store.ts";
import type { Database } from "../../store/database.ts";
import type { TaskChange } from "../changes.ts";
import { stampAt } from "../state.ts";

/** The unclosed tasks that the team has. */
export function teamTasks(db: Database): string[] {
  const rows = hasTasks(db) ? db.all<{ id: string }>(`SELECT id FROM ${unclosedTasks} ORDER BY n`) : [];
  return rows.map(({ id }) => id).filter((id) => isTeamTask(db, id));
}

export function resendTask(db: Database, id: string, { withAdd } = { withAdd: true }): void {
  for (const { event, place } of eventsOf(db, id)) if (withAdd || event.kind !== "add") queueEvent(db, event, place);
}

/** After all that the task has had, even if that was in a stream that has since been replaced. */
function nextPlace(db: Database, task: string, seq: number): number {
  const last = db.get<{ place: number | null }>("SELECT max(place) AS place FROM task_events WHERE task = ?", task);
  return Math.max(stampAt(seq), (last?.place ?? 0) + 1);
}

/** Gives whether it is an event of this machine's that has only now got its place. */
export function applyTaskEvent(db: Database, change: TaskChange, seq: number, echo: boolean): boolean {
  const { event } = change;
  prepareTasks(db);
  const known = db.get<{ place: number | null }>("SELECT place FROM task_events WHERE id = ?", event.id);
  if (!known && db.get("SELECT 1 FROM link_pruned WHERE id = ?", event.task)) return false;
  const place = change.place ?? known?.place ?? nextPlace(db, event.task, seq);
  if (!known) insertEvent(db, event, { here: echo, place });
  else if (known.place === null || place < known.place) {
    db.run("UPDATE task_events SET place = ? WHERE id = ?", place, event.id);
    refresh(db, event.task);
  }
  // Only unclosed tasks are sent again, so its sender has missed the end. An answer has no `add`, and so gets none.
  const missed = known && !echo && event.kind === "add" && change.place !== null;
  if (missed && db.get("SELECT 1 FROM tasks WHERE id = ? AND closed", event.task)) {
    resendTask(db, event.task, { withAdd: false });
  }
  return echo && known?.place === null;
}
