/** Tells whoever asked for a task what is stopping it, once for each cause. */

import { iso } from "../../time.ts";
import type { Parts } from "../local/parts.ts";
import { sameName } from "../names.ts";
import { noticeTask } from "../tasks/actions.ts";
import { overdueTasks } from "../tasks/glance.ts";
import { listOwed } from "./owed.ts";

export interface Obstacle {
  /** The same for as long as it lasts. */
  key: string;
  /** What follows the owner's name, such as "was stopped". */
  text: string;
  /** It is not coming back, so a room's task is open again. */
  gone: boolean;
}

export async function tellAskers(parts: Parts, name: string, { key, text, gone }: Obstacle): Promise<void> {
  for (const { id, kind, owner } of listOwed(parts, { name })) {
    if (kind !== "task" || !sameName(owner, name)) continue;
    const notice = { key: `${name} ${key}`, text: `is held up: ${name} ${text}.`, reopenFrom: gone ? name : undefined };
    if (parts.db.get("SELECT 1 FROM task_events WHERE key = +? AND task = ?", notice.key, id)) continue;
    await noticeTask(parts, id, notice);
  }
}

export async function tellOfOverdue(parts: Parts): Promise<void> {
  for (const { id, due } of overdueTasks(parts.db)) {
    await noticeTask(parts, id, { key: "due", text: `is overdue since ${iso(due)}. See: belay task show ${id}` });
  }
}
