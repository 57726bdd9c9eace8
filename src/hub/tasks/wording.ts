/** The bodies of a task's mail. Each stands by itself, since an older Belay shows it as plain mail. */
import { shortened } from "../../text/shortened.ts";
import { plural } from "../../text/table.ts";
import { handedResultCharactersMax } from "./limits.ts";
import type { TaskSnapshot } from "./rules.ts";
import type { Evidence } from "./task.ts";

const titleCharactersMax = 60;

export const titleOf = (body: string): string => shortened(body.trim().replace(/\s+/g, " "), titleCharactersMax);

export const named = ({ added }: TaskSnapshot): string => `Task ${added.id} ("${titleOf(added.text)}")`;

export function formatEvidence({ commit, branch, uncommitted }: Evidence): string {
  const files = uncommitted === null ? "" : `, ${plural(uncommitted, "uncommitted file")}`;
  return `${commit ? `commit ${commit.slice(0, 12)}` : "no commit"}${branch ? ` on ${branch}` : ""}${files}`;
}

/** What follows a task's name to say how it stands. */
export function stateWords({ state, owner, to }: TaskSnapshot): string {
  if (state === "done") return "is done";
  if (state === "failed") return "has failed";
  if (state === "cancelled") return "was cancelled";
  return owner ? `is ${owner}'s` : `is open to ${to}`;
}

export function closingNews(task: TaskSnapshot): string {
  const { result, evidence } = task;
  return `${named(task)} ${stateWords(task)}${evidence ? ` (${formatEvidence(evidence)})` : ""}${result ? `: ${result}` : "."}`;
}

/** The task's text, and then the results of those that it waited for. */
export function withResults({ added }: TaskSnapshot, before: TaskSnapshot[]): string {
  const results = before.map((task) => {
    const rest = ` (the rest: belay task show ${task.added.id})`;
    return closingNews({ ...task, result: task.result && shortened(task.result, handedResultCharactersMax, rest) });
  });
  return [added.text, ...results].join("\n\n");
}

/** For any hand-over but the first, whose id is the task's own. */
export function handOver(task: TaskSnapshot, before: TaskSnapshot[]): string {
  return `Task ${task.added.id}, asked by ${task.added.by}: ${withResults(task, before)}`;
}
