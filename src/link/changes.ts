/** What crosses between machines. A released version never changes: a later one gets another `v`. */
import * as v from "valibot";
import { bodyBytesMax, keyCharactersMax } from "../hub/limits.ts";
import { namePattern, sameName, systemName } from "../hub/names.ts";
import { TaskEvent } from "../hub/tasks/events.ts";

export const wireVersion = 1;

/** Within the numbers that JavaScript holds exactly. */
const Whole = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 52));

const Sender = v.pipe(v.string(), v.regex(namePattern));

export const TeamName = v.pipe(
  Sender,
  v.check((name) => !sameName(name, systemName), "this name is Belay's own"),
);

const Id = v.pipe(v.string(), v.regex(/^[0-9a-z]{12}$/));

export const Machine = v.object({ id: Id, name: Sender });

const Body = v.pipe(
  v.string(),
  v.check((text) => Buffer.byteLength(text) <= bodyBytesMax, "it is over 1 MiB"),
  v.check((text) => text.isWellFormed(), "it is not text"),
);

const mark = { name: TeamName, round: Whole, state: v.picklist(["pending", "delivered", "seen", "dropped"]) };

const MessageChange = v.object({
  type: v.literal("message"),
  id: Id,
  at: Whole,
  from: Sender,
  to: TeamName,
  kind: v.picklist(["direct", "room"]),
  replyTo: v.nullable(Id),
  thread: v.nullable(Id),
  key: v.nullable(v.pipe(v.string(), v.maxLength(keyCharactersMax))),
  hops: Whole,
  receipts: v.array(v.object(mark)),
  body: Body,
});

const ReceiptChange = v.object({ type: v.literal("receipt"), id: Id, ...mark });

/** `place` is set when an event is sent again, and is where it first came in the stream. */
const TaskChange = v.object({ type: v.literal("task"), event: TaskEvent, place: v.nullable(Whole) });

const fact = { name: TeamName, member: v.literal(""), stamp: Whole };
const Level = ["all", "mentions"] as const;

const facts = [
  /** The name exists. Its value is its spelling. */
  v.object({ type: v.picklist(["member", "room"]), ...fact, value: TeamName }),
  v.object({
    type: v.picklist(["member-removed", "room-removed", "room-moved", "human"]),
    ...fact,
    value: v.literal(""),
  }),
  v.object({ type: v.literal("notify"), ...fact, value: v.picklist(Level) }),
  /** `name` is the room. No value means that the member has left, and so loses a tie. */
  v.object({ type: v.literal("membership"), ...fact, member: TeamName, value: v.picklist(["", "default", ...Level]) }),
] as const;

export const Change = v.pipe(
  // A machine that has missed changes asks the others to say again what still matters.
  v.variant("type", [MessageChange, ReceiptChange, TaskChange, ...facts, v.object({ type: v.literal("ask") })]),
  v.check(
    (change) => !(change.type === "member" || change.type === "room") || sameName(change.name, change.value),
    "the spelling is of another name",
  ),
);

export type Change = v.InferOutput<typeof Change>;
export type Machine = v.InferOutput<typeof Machine>;
export type MessageChange = v.InferOutput<typeof MessageChange>;
export type TaskChange = v.InferOutput<typeof TaskChange>;
export type Mark = MessageChange["receipts"][number];
export type Fact = v.InferOutput<(typeof facts)[number]>;

/** Where the first fault is, and never the value, which may be anything. */
export function describeIssue([issue]: [v.BaseIssue<unknown>, ...v.BaseIssue<unknown>[]]): string {
  const path = v.getDotPath(issue);
  if (issue.type === "check") return path ? `${path}: ${issue.message}` : issue.message;
  return path ? `${path} is missing or not valid` : "it is not a change";
}
