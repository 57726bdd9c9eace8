import * as v from "valibot";
import { Duration } from "../text/values.ts";
import { EventName } from "./event-name.ts";

const Events = v.pipe(
  v.union([v.string(), v.array(v.string())], 'expected a list of events, such as ["session.idle"]'),
  v.transform((typed) => [typed].flat()),
  v.array(v.lazy((typed) => (typed === "*" ? v.literal("*") : EventName))),
  v.nonEmpty("expected at least one event"),
);

const wordsWanted = 'expected a program and its arguments, such as ["sh", "-c", "make upload"]';

const Handler = v.strictObject({
  name: v.pipe(v.string(), v.trim(), v.nonEmpty("expected a name")),
  on: Events,
  run: v.pipe(
    v.array(v.string(), wordsWanted),
    v.check((words) => Boolean(words[0]) && !words.some((word) => word.includes("\0")), wordsWanted),
  ),
  timeout: v.optional(v.pipe(v.union([v.string(), v.number()]), v.transform(String), Duration)),
});

export type HandlerConfig = v.InferOutput<typeof Handler>;

export const DrainSection = v.strictObject({
  handlers: v.optional(v.array(Handler, "expected [[drain.handlers]] tables, with two pairs of brackets")),
});
