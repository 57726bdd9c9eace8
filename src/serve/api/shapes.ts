/** What the routes that are not operations answer. As loose as the hub's own shapes. */
import * as v from "valibot";
import { Message } from "../../hub/shapes.ts";

export const Inbox = v.looseObject({ messages: v.array(Message()) });
export const Page = v.looseObject({
  messages: v.array(Message()),
  more: v.pipe(v.boolean(), v.description("The page is full: ask again with `after` set to its last id")),
});
export const Batch = v.looseObject({
  messages: v.array(Message()),
  heldBack: v.pipe(v.boolean(), v.description("Another reader has claimed some of the mail")),
  place: v.pipe(v.string(), v.description("Opaque. Pass it to the next take")),
});
export const Superseded = v.looseObject({ superseded: v.boolean() });
export const Done = v.looseObject({});
export const Failure = v.looseObject({ error: v.string(), code: v.string(), hint: v.optional(v.string()) });
