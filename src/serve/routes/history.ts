import * as v from "valibot";
import { checkIds, viewerOf } from "../../hub/local/visible.ts";
import { Name } from "../../hub/names.ts";
import { Label } from "../../hub/shapes.ts";
import { Count } from "../../text/values.ts";
import { callOf, route } from "../api/route.ts";
import { Page } from "../api/shapes.ts";
import { historySource } from "../feeds/history.ts";
import { pageMessagesMax } from "../limits.ts";

const Moment = v.pipe(
  v.string(),
  v.description("ISO 8601, or milliseconds since the epoch"),
  v.transform((text) => (/^-?[\d.]+$/.test(text) ? Number(text) : Date.parse(text))),
  v.check((value) => Number.isFinite(value), "expected an ISO 8601 time, or milliseconds since the epoch"),
);

export const historyRoute = route({
  method: "GET",
  path: "/v1/messages",
  summary: "History of the rooms and of your direct messages, oldest first. `limit` keeps the newest. Marks nothing",
  input: v.strictObject({
    about: v.optional(Name),
    kind: v.optional(v.picklist(["direct", "room"])),
    since: v.optional(Moment),
    search: v.optional(Label()),
    thread: v.optional(Label()),
    limit: v.optional(Count),
    before: v.optional(Label()),
    after: v.optional(Label()),
  }),
  output: Page,
  handle({ service, me, input, request, gone }) {
    const call = callOf(service, me);
    checkIds(call, [input.thread, input.before, input.after]);
    const turn = { lane: input.search ? "search" : "read", member: me.member, signal: gone?.() } as const;
    return service.feeds.open(me, request, async () => {
      const query = { ...input, visibleTo: viewerOf(call) };
      return historySource(service.hub.db, await service.threads.run(turn, "places", query, pageMessagesMax + 1));
    });
  },
});
