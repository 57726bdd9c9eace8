import * as v from "valibot";
import { checkDraft } from "../draft.ts";
import { sentLine } from "../format.ts";
import { largeBodyBytes } from "../limits.ts";
import * as directory from "../local/directory.ts";
import { loadTracked } from "../local/messages.ts";
import * as mail from "../local/send.ts";
import { checkIds, requireVisible } from "../local/visible.ts";
import { Name } from "../names.ts";
import { operation } from "../operation.ts";
import { described, Label, TrackedMessage } from "../shapes.ts";
import { blockedStates } from "../states.ts";

export const send = operation({
  route: "POST /v1/messages",
  summary: "Send a message. Answers after the synced commit; a retry with the same key gives the first message",
  who: "member",
  input: () => ({
    to: described(Name, "A name or a room; the who tool lists them"),
    body: described(v.string(), "The message. In a room, @name calls on one member"),
    replyTo: v.nullish(described(Label(), "The id of the message that this answers")),
    key: v.nullish(described(v.string(), "Any label of yours; a retry with the same key stores nothing twice")),
  }),
  output: TrackedMessage,
  status: 201,
  threadFromBytes: largeBodyBytes,
  async run(call, { to, body, replyTo, key }) {
    const { hub, me, commits } = call;
    const draft = { to, body, replyTo: replyTo || undefined, key: key || undefined };
    checkIds(call, [draft.replyTo]);
    if (commits) return commits.send(me, draft);
    checkDraft(draft);
    const { message, owed } = await hub.db.write(() => mail.send(hub.db, hub.config, me, draft));
    hub.bell.ring(owed.map(({ id }) => id));
    return message;
  },
  tool: {
    name: "send",
    description:
      "Send a message to a colleague or a room. Success means that it is stored, and kept until they read it.",
    lines: (message) => [sentLine(message)],
  },
});

export const show = operation({
  route: "GET /v1/messages/:id",
  summary: "One message and its receipts",
  who: "anyone",
  input: () => ({ id: v.string() }),
  output: TrackedMessage,
  run: async ({ hub: { db }, me, access }, { id }) =>
    loadTracked(db, requireVisible(db, id, access === "operator" ? undefined : me?.name)),
});

export const blocked = operation({
  route: "GET /v1/messages/:id/blocked",
  summary: "Those of a message's recipients that are dead, limited, failed or waiting",
  who: "anyone",
  input: () => ({ id: v.string() }),
  output: () =>
    v.looseObject({
      blocked: v.array(
        v.looseObject({ name: v.string(), state: v.picklist(blockedStates), reason: v.nullable(v.string()) }),
      ),
    }),
  // The message is stored by then, and its sender should not be kept for a courtesy.
  onceMs: 1_000,
  async run(call, { id }) {
    checkIds(call, [id]);
    return { blocked: directory.blocked(call.hub, id) };
  },
});
