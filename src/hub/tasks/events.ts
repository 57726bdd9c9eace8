/** What can happen to a task. Events are stored, and cross the link, in this form: a released field never changes. */
import * as v from "valibot";
import { keyCharactersMax } from "../limits.ts";
import { namePattern } from "../names.ts";
import { afterMax, taskBytesMax } from "./limits.ts";

const Id = v.pipe(v.string(), v.regex(/^[0-9a-z]{12}$/));
const Name = v.pipe(v.string(), v.regex(namePattern));
const Whole = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 52));
const Ids = v.pipe(v.array(Id), v.maxLength(afterMax));
const Text = v.pipe(
  v.string(),
  v.check((text) => Buffer.byteLength(text) <= taskBytesMax && text.isWellFormed(), "it is too long, or not text"),
);

/** The longest name of a file, and so of a branch's last part, is 255 bytes. */
export const branchCharactersMax = 255;

export const Evidence = v.object({
  commit: v.nullable(v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/))),
  branch: v.nullable(v.pipe(v.string(), v.maxLength(branchCharactersMax))),
  uncommitted: v.nullable(Whole),
});

const common = {
  id: Id,
  task: Id,
  at: Whole,
  by: Name,
  person: v.boolean(),
  /** The owner, as whoever made the event saw it. */
  was: v.nullable(Name),
  key: v.optional(v.pipe(v.string(), v.maxLength(keyCharactersMax))),
};

const address = { to: Name, room: v.boolean() };

export const TaskEvent = v.variant("kind", [
  /** `waits` are those of `after` that were not done yet. */
  v.object({
    kind: v.literal("add"),
    ...common,
    ...address,
    text: Text,
    after: Ids,
    waits: Ids,
    due: v.nullable(Whole),
  }),
  v.object({ kind: v.picklist(["start", "take"]), ...common }),
  v.object({ kind: v.literal("offer"), ...common, to: Name }),
  v.object({ kind: v.literal("give"), ...common, ...address }),
  /** With `take`, it only withdraws that take. */
  v.object({ kind: v.literal("reopen"), ...common, take: v.optional(Id) }),
  v.object({ kind: v.literal("notice"), ...common, text: Text }),
  v.object({ kind: v.picklist(["done", "fail", "cancel"]), ...common, text: Text, evidence: v.nullable(Evidence) }),
]);

export type TaskEvent = v.InferOutput<typeof TaskEvent>;

/** What sets one kind of event apart. */
export type Details<Event = TaskEvent> = Event extends TaskEvent
  ? Omit<Event, keyof typeof common> & { key?: string }
  : never;
