import type { Database } from "../../store/database.ts";
import { eachInTurns } from "../local/upkeep.ts";
import { unclosedTasks } from "./glance.ts";

/** Deletes the tasks closed by then, unless their news is unread or an unclosed task comes after them. */
export async function pruneTasks(db: Database, before: number): Promise<void> {
  const unread = `SELECT 1 FROM task_events e JOIN messages m USING (id) CROSS JOIN receipts r USING (seq)
    WHERE e.task = old.id AND r.state = 0`;
  const needed = `SELECT 1 FROM ${unclosedTasks} AND instr(t.after, old.id)`;
  const spent = `FROM tasks AS old WHERE closed AND changed_at <= ? AND NOT EXISTS (${unread}) AND NOT EXISTS (${needed})`;
  await eachInTurns(db, db.all<{ id: string }>(`SELECT id ${spent}`, before), ({ id }) => {
    if (db.run(`DELETE ${spent} AND id = ?`, before, id) > 0) db.run("DELETE FROM task_events WHERE task = ?", id);
  });
}
