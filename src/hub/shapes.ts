/** What operations take and give. Answers are loose, so that a client accepts the fields that a later server adds. */
import * as v from "valibot";
import type * as hub from "./hub.ts";
import { labelCharactersMax, listItemsMax } from "./limits.ts";
import { agentStates, basicStates, shownState } from "./states.ts";

export function described<Schema extends v.GenericSchema>(schema: Schema, description: string) {
  return v.pipe(schema, v.description(description));
}

export function listOf<Item extends v.GenericSchema>(item: Item) {
  return v.pipe(v.array(item), v.maxLength(listItemsMax));
}

export const Label = () => v.pipe(v.string(), v.maxLength(labelCharactersMax));
export const Time = () => described(v.string(), "ISO 8601");
export const NotifyLevel = () => v.picklist(["all", "mentions"]);
export const Receipt = () => v.looseObject({ name: v.string(), state: v.picklist(["pending", "delivered", "seen"]) });

export const Message = () =>
  v.looseObject({
    id: v.string(),
    at: Time(),
    from: v.string(),
    to: v.string(),
    kind: v.picklist(["direct", "room"]),
    body: v.string(),
    replyTo: v.nullable(v.string()),
    task: v.optional(
      described(
        v.looseObject({ id: v.string(), next: v.nullable(v.picklist(["take", "done"])) }),
        "The task that it hands over, and what its reader can do with that now",
      ),
    ),
  });

export const TrackedMessage = () => v.looseObject({ ...Message().entries, receipts: v.array(Receipt()) });

export const Membership = () =>
  v.looseObject({
    name: v.string(),
    human: v.boolean(),
    notify: NotifyLevel(),
    rooms: v.array(v.looseObject({ name: v.string(), notify: NotifyLevel() })),
  });

const SentMember = () =>
  v.looseObject({
    name: v.string(),
    human: v.boolean(),
    online: v.boolean(),
    listening: v.boolean(),
    unread: v.number(),
    waking: v.number(),
    unseen: v.optional(v.number(), 0),
    oldestUnreadAt: v.nullable(Time()),
    tasks: v.optional(v.array(v.string()), []),
    rooms: v.array(v.string()),
    instance: v.nullable(v.string()),
    lastSeenAt: v.nullable(Time()),
    host: v.optional(v.nullable(v.string())),
    state: v.optional(v.nullable(v.fallback(v.picklist(agentStates), "unknown"))),
    reason: v.optional(v.nullable(v.string())),
    since: v.optional(v.nullable(Time())),
    activity: v.nullable(
      v.looseObject({
        host: v.string(),
        state: v.picklist(basicStates),
        reason: v.optional(v.string()),
        since: Time(),
      }),
    ),
    machine: v.optional(v.nullable(v.string()), null),
    remote: v.optional(v.boolean(), false),
  });

/** An older server gives only `activity`, from which the exact state follows as it would have there. */
function withState(member: v.InferOutput<ReturnType<typeof SentMember>>): hub.Member {
  if (member.state !== undefined) return member as hub.Member;
  const { activity, listening, lastSeenAt, online } = member;
  const time = (at?: string | null) => (at ? Date.parse(at) : null);
  const { host = null, state = null, reason = null, since } = activity ?? {};
  const shown = shownState({ host, state, reason, since: time(since), listening, heardAt: time(lastSeenAt) });
  return { ...member, ...shown, online: online && (listening || shown.state !== "unknown") };
}

export const Member = () => v.pipe(SentMember(), v.transform(withState));
