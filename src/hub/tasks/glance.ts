/** The little that reading mail and reporting need of tasks. Every command loads this, and no other file of tasks. */
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import type { Message } from "../hub.ts";
import type { TaskLabel } from "./task.ts";

export function hasTasks(db: Database): boolean {
  return db.get("SELECT 1 FROM sqlite_master WHERE name = 'task_format'") !== undefined;
}

/** SQL for the tasks `t` that are not closed, at a cost that the closed ones do not add to. */
export const unclosedTasks = "tasks t INDEXED BY tasks_unclosed WHERE NOT t.closed";

/** SQL for "the task `t` waits for a taker". */
export const isUntaken = "t.state = 'open' AND t.owner IS NULL";

export function hasUntaken(db: Database): boolean {
  return hasTasks(db) && db.get(`SELECT 1 FROM ${unclosedTasks} AND ${isUntaken} LIMIT 1`) !== undefined;
}

/** A quick check. False means that there is no unclosed task, and that nobody waits for a reply. */
export function mayBeOwed(db: Database): boolean {
  const hasUnclosed = hasTasks(db) && db.get(`SELECT 1 FROM ${unclosedTasks} LIMIT 1`) !== undefined;
  return hasUnclosed || db.get("SELECT 1 FROM claims WHERE awaited NOT NULL LIMIT 1") !== undefined;
}

/** Those whose askers have yet to be told. In a linked team, that is for the machine that added the task. */
export function overdueTasks(db: Database): { id: string; due: number }[] {
  const sql = `SELECT id, due FROM tasks t INDEXED BY tasks_due WHERE due IS NOT NULL AND NOT closed AND due <= +?
    AND (SELECT here FROM task_events WHERE id = t.id)
    AND NOT EXISTS (SELECT 1 FROM task_events WHERE task = t.id AND kind = 'notice' AND +key = 'due')`;
  return hasTasks(db) ? db.all(sql, wallMs()) : [];
}

/** Labels the messages that hand a task over. */
export function labelled(db: Database, reader: string, messages: Message[]): Message[] {
  if (messages.length === 0 || !hasTasks(db)) return messages;
  const sql = `SELECT t.id, CASE WHEN ${isUntaken} THEN 'take' WHEN t.owner = ? AND NOT t.closed THEN 'done' END AS next
    FROM task_events e JOIN tasks t ON t.id = e.task WHERE e.id = ? AND e.kind IN ('add', 'start', 'offer', 'give', 'reopen')`;
  return messages.map((message) => {
    const label = db.get<TaskLabel>(sql, reader, message.id);
    return label ? { ...message, task: { ...label } } : message;
  });
}

/** The ids of the unclosed tasks that each name owns, by its name in lower case. */
export function ownedTasks(db: Database): Map<string, string[]> {
  const sql = `SELECT id, lower(owner) AS owner FROM ${unclosedTasks} AND owner IS NOT NULL ORDER BY n`;
  const rows = hasTasks(db) ? db.all<{ id: string; owner: string }>(sql) : [];
  return new Map([...Map.groupBy(rows, ({ owner }) => owner)].map(([owner, own]) => [owner, own.map(({ id }) => id)]));
}
