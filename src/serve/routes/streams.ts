import * as v from "valibot";
import { Message } from "../../hub/shapes.ts";
import { Count } from "../../text/values.ts";
import { route } from "../api/route.ts";
import { Done, Inbox } from "../api/shapes.ts";
import { inboxSource } from "../feeds/inbox.ts";

export const streamRoutes = [
  route({
    method: "GET",
    path: "/v1/inbox",
    summary: "Your pending mail, oldest first. Marks nothing",
    input: v.strictObject({ limit: v.optional(Count) }),
    output: Inbox,
    handle: ({ service, me, input, request }) =>
      service.feeds.open(me, request, () => inboxSource(service.hub, me, input.limit)),
  }),
  route({
    method: "GET",
    path: "/v1/stream",
    summary: "Your pending mail and then whatever comes, a `message` event each. Marks nothing",
    output: Message(),
    events: true,
    handle: ({ service, me, request }) => service.feeds.open(me, request, () => service.mail.source(me)),
  }),
  route({
    method: "GET",
    path: "/v1/changes",
    summary: "A `change` event at once, and whenever history, receipts, members or rooms may have changed",
    output: Done,
    events: true,
    handle: ({ service, me, request }) => service.feeds.open(me, request, async () => service.changes.source()),
  }),
];
