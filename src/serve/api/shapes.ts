/** What the API answers. Objects are loose, so that a client accepts the fields that a later server adds. */
import * as v from "valibot";
import { agentStates, basicStates, blockedStates } from "../../hub/hub.ts";

const Time = v.pipe(v.string(), v.description("ISO 8601"));
const Strings = v.array(v.string());
export const NotifyLevel = v.picklist(["all", "mentions"]);

const receipt = { name: v.string(), state: v.picklist(["pending", "delivered", "seen"]) };

export const Message = v.looseObject({
  id: v.string(),
  at: Time,
  from: v.string(),
  to: v.string(),
  kind: v.picklist(["direct", "room"]),
  body: v.string(),
  replyTo: v.nullable(v.string()),
});

export const TrackedMessage = v.looseObject({ ...Message.entries, receipts: v.array(v.looseObject(receipt)) });

export const Member = v.looseObject({
  name: v.string(),
  human: v.boolean(),
  online: v.boolean(),
  listening: v.boolean(),
  unread: v.number(),
  waking: v.number(),
  unseen: v.optional(v.number(), 0),
  oldestUnreadAt: v.nullable(Time),
  rooms: Strings,
  instance: v.nullable(v.string()),
  lastSeenAt: v.nullable(Time),
  host: v.optional(v.nullable(v.string())),
  state: v.optional(v.nullable(v.fallback(v.picklist(agentStates), "unknown"))),
  reason: v.optional(v.nullable(v.string())),
  since: v.optional(v.nullable(Time)),
  activity: v.nullable(
    v.looseObject({ host: v.string(), state: v.picklist(basicStates), reason: v.optional(v.string()), since: Time }),
  ),
  machine: v.optional(v.nullable(v.string()), null),
  remote: v.optional(v.boolean(), false),
});

export const Membership = v.looseObject({
  name: v.string(),
  human: v.boolean(),
  notify: NotifyLevel,
  rooms: v.array(v.looseObject({ name: v.string(), notify: NotifyLevel })),
});

export const Members = v.looseObject({ members: v.array(Member) });
export const Blocked = v.looseObject({
  blocked: v.array(
    v.looseObject({ name: v.string(), state: v.picklist(blockedStates), reason: v.nullable(v.string()) }),
  ),
});
export const Rooms = v.looseObject({
  rooms: v.array(v.looseObject({ name: v.string(), members: Strings, lastPostAt: v.nullable(Time) })),
});
export const Inbox = v.looseObject({ messages: v.array(Message) });
export const Page = v.looseObject({
  messages: v.array(Message),
  more: v.pipe(v.boolean(), v.description("The page is full: ask again with `after` set to its last id")),
});
export const Marks = v.looseObject({ receipts: v.array(v.looseObject({ id: v.string(), ...receipt })) });
export const Ids = v.looseObject({ ids: Strings });
export const Offers = v.looseObject({
  offers: v.array(
    v.looseObject({ id: v.string(), marker: v.string(), session: v.string(), via: v.string(), at: v.number() }),
  ),
});
export const Batch = v.looseObject({
  messages: v.array(Message),
  heldBack: v.pipe(v.boolean(), v.description("Another reader has claimed some of the mail")),
  place: v.pipe(v.string(), v.description("Opaque. Pass it to the next take")),
});
export const Standing = v.looseObject({ superseded: v.boolean() });
export const Done = v.looseObject({});
export const Failure = v.looseObject({ error: v.string(), code: v.string(), hint: v.optional(v.string()) });
