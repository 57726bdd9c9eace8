/** Tasks as text, for people and models. */
import { oneLine } from "../../text/escape.ts";
import type { HistoryEntry, Task, TaskWithHistory } from "./task.ts";
import { formatEvidence, titleOf } from "./wording.ts";

/** `task ID is taken by bob`. */
export function stateLine({ id, state, owner, to, after }: Task): string {
  const words = {
    blocked: `is blocked, for ${to}, after ${after.join(", ")}`,
    open: `is open, for ${to}`,
    taken: `is taken by ${owner}`,
    done: "is done",
    failed: "has failed",
    cancelled: "was cancelled",
  };
  return oneLine(`task ${id} ${words[state]}`);
}

export const listLine = (task: Task): string =>
  `${stateLine(task)}, from ${oneLine(`${task.from}: ${titleOf(task.body)}`)}`;

function historyLine({ at, kind, by, to, text }: HistoryEntry): string {
  const words = {
    add: `added by ${by}, for ${to}`,
    start: "no longer blocked",
    offer: `offered to ${to}`,
    take: `taken by ${by}`,
    give: `given to ${to} by ${by}`,
    reopen: "without an owner again",
    notice: `notice: it ${text}`,
    done: `done by ${by}`,
    fail: `failed by ${by}`,
    cancel: `cancelled by ${by}`,
  };
  return `${at} ${words[kind]}`;
}

/** All but its text and result, a fact a line. */
export function factLines(task: TaskWithHistory): string[] {
  const { id, state, from, to, owner, after, due, takenAt, evidence, history } = task;
  const facts = { id, state, from, to, owner, after: after.join(", "), due, taken: takenAt };
  const known = Object.entries({ ...facts, evidence: evidence && formatEvidence(evidence) }).filter(
    ([, value]) => value,
  );
  return [...known.map(([name, value]) => `${name}: ${value}`), ...history.map(historyLine)].map(oneLine);
}
