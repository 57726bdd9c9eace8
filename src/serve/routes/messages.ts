import * as v from "valibot";
import { Name } from "../../hub/names.ts";
import { Count } from "../../text/values.ts";
import { Label, route, threadRoute } from "../api/route.ts";
import { Blocked, Page, TrackedMessage } from "../api/shapes.ts";
import { historySource } from "../feeds/history.ts";
import { largeBodyBytes, pageMessagesMax } from "../limits.ts";
import { checkIds } from "./visible.ts";

const Moment = v.pipe(
  v.string(),
  v.description("ISO 8601, or milliseconds since the epoch"),
  v.transform((text) => (/^-?[\d.]+$/.test(text) ? Number(text) : Date.parse(text))),
  v.check((value) => Number.isFinite(value), "expected an ISO 8601 time, or milliseconds since the epoch"),
);

export const messageRoutes = [
  threadRoute({
    method: "POST",
    path: "/v1/messages",
    threadFromBytes: largeBodyBytes,
    summary: "Send a message. Answers after the synced commit; a retry with the same key gives the first message",
    input: v.strictObject({ to: Name, body: v.string(), replyTo: v.nullish(Label), key: v.nullish(v.string()) }),
    output: TrackedMessage,
    status: 201,
    handle({ service, me, input: { to, body, replyTo, key } }) {
      checkIds(service, me, [replyTo || undefined]);
      return service.commits.send(me, { to, body, replyTo: replyTo || undefined, key: key || undefined });
    },
  }),
  route({
    method: "GET",
    path: "/v1/messages",
    summary: "History of the rooms and of your direct messages, oldest first. `limit` keeps the newest. Marks nothing",
    input: v.strictObject({
      about: v.optional(Name),
      kind: v.optional(v.picklist(["direct", "room"])),
      since: v.optional(Moment),
      search: v.optional(Label),
      thread: v.optional(Label),
      limit: v.optional(Count),
      before: v.optional(Label),
      after: v.optional(Label),
    }),
    output: Page,
    handle({ service, me, input, request, gone }) {
      checkIds(service, me, [input.thread, input.before, input.after]);
      const turn = { lane: input.search ? "search" : "read", member: me.member, signal: gone?.() } as const;
      return service.feeds.open(me, request, async () => {
        const query = { ...input, visibleTo: me.name };
        return historySource(service.hub.db, await service.threads.run(turn, "places", query, pageMessagesMax + 1));
      });
    },
  }),
  route({
    method: "GET",
    path: "/v1/messages/:id",
    summary: "One message and its receipts",
    output: TrackedMessage,
    handle: ({ service, me, id }) => service.hub.show(id, { visibleTo: me.name }),
  }),
  route({
    method: "GET",
    path: "/v1/messages/:id/blocked",
    summary: "Those of a message's recipients that are dead, limited, failed or waiting",
    output: Blocked,
    async handle({ service, me, id }) {
      checkIds(service, me, [id]);
      return { blocked: await service.hub.blocked(id) };
    },
  }),
];
