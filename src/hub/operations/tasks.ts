import * as v from "valibot";
import { oneLine } from "../../text/escape.ts";
import { largeBodyBytes } from "../limits.ts";
import { viewerOf } from "../local/visible.ts";
import { Name } from "../names.ts";
import { operation } from "../operation.ts";
import { described, Label, listOf, Time } from "../shapes.ts";
import * as actions from "../tasks/actions.ts";
import { Evidence } from "../tasks/events.ts";
import { factLines, listLine, stateLine } from "../tasks/format.ts";
import { listTasks, showTask } from "../tasks/read.ts";
import { takeTask } from "../tasks/take.ts";
import { closingOf, eventKinds, taskStates } from "../tasks/task.ts";

const MaybeText = () => v.nullable(v.string());

const Task = () =>
  v.looseObject({
    id: v.string(),
    at: Time(),
    from: v.string(),
    to: v.string(),
    owner: MaybeText(),
    state: v.picklist(taskStates),
    body: v.string(),
    after: v.array(v.string()),
    due: v.nullable(Time()),
    takenAt: v.nullable(Time()),
    closedAt: v.nullable(Time()),
    result: MaybeText(),
    evidence: v.nullable(v.looseObject(Evidence.entries)),
  });

const Id = () => described(Label(), "A task's id");
const Key = () =>
  v.optional(described(v.string(), "Any label of yours; a retry with the same key changes nothing twice"));

/** A task's text and its result both fit in a tool's result, however they are escaped. */
const shownCharactersMax = 600;

/** `id` is of the message that holds all of the text. */
function textLine(name: string, text: string, id: string): string {
  if (text.length <= shownCharactersMax) return `${name}: ${oneLine(text)}`;
  const start = oneLine(text.slice(0, shownCharactersMax).toWellFormed());
  return `${name}: ${start}… (read it all with the log tool: ${JSON.stringify({ id })})`;
}

export const add = operation({
  route: "POST /v1/tasks",
  summary: "Give work to a name, or offer it to a room. A retry with the same key gives the first task",
  who: "member",
  input: () => ({
    to: described(Name, "A name, or a room whose first taker gets it"),
    body: described(v.string(), "What is to be done"),
    after: v.optional(described(listOf(Label()), "Ids of tasks that must be done first; it gets their results")),
    dueMs: v.optional(described(v.number(), "You are told if it is still unclosed after this many milliseconds")),
    key: Key(),
  }),
  output: Task,
  status: 201,
  threadFromBytes: largeBodyBytes,
  run: (call, draft) => actions.addTask(call.hub, call.me, draft, { visibleTo: viewerOf(call) }),
  tool: {
    name: "task_add",
    description: "Give work to a colleague, or offer it to a room. Its result comes to your inbox.",
    lines: (task) => [stateLine(task)],
  },
});

export const take = operation({
  route: "POST /v1/tasks/take",
  summary: "Take a task, or with no id the oldest open one of your rooms. Exactly one taker gets it",
  who: "member",
  input: () => ({ id: v.optional(Id()), key: Key() }),
  output: () => v.looseObject({ task: v.nullable(Task()) }),
  run: async (call, { id, key }) => ({
    task: await takeTask(call.hub, call.me, id, { key, visibleTo: viewerOf(call) }),
  }),
  tool: {
    name: "task_take",
    description: "Take a room's open task before you work on it; with no id, the oldest. End it with task_close.",
    lines: ({ task }) => (task ? [stateLine(task), textLine("text", task.body, task.id)] : ["No open tasks."]),
  },
});

export const close = operation({
  route: "POST /v1/tasks/:id/close",
  summary: "Close a task, and tell whoever waits. For its asker, its owner or a person",
  who: "member",
  input: () => ({
    id: Id(),
    how: v.picklist(["done", "fail", "cancel"]),
    text: v.optional(described(v.string(), "The result, or the reason")),
    evidence: v.optional(Evidence),
  }),
  output: Task,
  threadFromBytes: largeBodyBytes,
  run: (call, { id, ...closing }) => actions.closeTask(call.hub, call.me, id, closing, { visibleTo: viewerOf(call) }),
  tool: {
    name: "task_close",
    description:
      "Close a task that you own or asked for, as belay task done, fail or cancel would. Its asker gets the text.",
    lines: (task) => [stateLine(task)],
    supplies: {
      evidence: async ({ how }) =>
        how === "done" ? (await import("../tasks/evidence.ts")).gatherEvidence() : undefined,
    },
  },
});

export const give = operation({
  route: "POST /v1/tasks/:id/give",
  summary: "Hand a task on to a name or a room. For its asker, its owner or a person",
  who: "member",
  input: () => ({ id: Id(), to: described(Name, "A name or a room"), key: Key() }),
  output: Task,
  run: (call, { id, to, key }) => actions.giveTask(call.hub, call.me, id, to, { key, visibleTo: viewerOf(call) }),
  tool: {
    name: "task_give",
    description: "Hand a task that you own or asked for on to a colleague or a room.",
    lines: (task) => [stateLine(task)],
  },
});

export const list = operation({
  route: "GET /v1/tasks",
  summary: "Unclosed tasks, oldest first",
  who: "anyone",
  input: () => ({
    name: v.optional(described(Name, "Only those that this name asked for or owns, or this room's")),
    all: v.optional(described(v.boolean(), "Closed ones too")),
    after: v.optional(described(Label(), "Only those added after the task with this id")),
    limit: v.optional(described(v.pipe(v.number(), v.integer(), v.minValue(1)), "Only the oldest so many")),
  }),
  output: () => v.looseObject({ tasks: v.array(Task()) }),
  threadFromBytes: 0,
  async run(call, query) {
    const { db } = call.hub;
    return { tasks: db.snapshot(() => listTasks(db, { ...query, visibleTo: viewerOf(call) })) };
  },
  tool: {
    name: "task_list",
    description: "List the tasks that are not closed, with who has each.",
    lines: ({ tasks }) => (tasks.length > 0 ? tasks.map(listLine) : ["No tasks."]),
    rest: 'ask again with the last id as "after"',
  },
});

export const show = operation({
  route: "GET /v1/tasks/:id",
  summary: "One task and its history",
  who: "anyone",
  input: () => ({ id: Id() }),
  output: () =>
    v.looseObject({
      ...Task().entries,
      history: v.array(
        v.looseObject({
          id: v.string(),
          at: Time(),
          kind: v.picklist(eventKinds),
          by: v.string(),
          to: MaybeText(),
          text: MaybeText(),
        }),
      ),
    }),
  run: async (call, { id }) => call.hub.db.snapshot(() => showTask(call.hub.db, id, viewerOf(call))),
  tool: {
    name: "task_show",
    description: "Read one task: its text, its result and its history.",
    lines: (task) => [
      textLine("text", task.body, task.id),
      ...(task.result ? [textLine("result", task.result, closingOf(task) ?? task.id)] : []),
      ...factLines(task),
    ],
  },
});
