import * as v from "valibot";
import type { Place } from "../../hub/local/reader.ts";
import { checkIds } from "../../hub/local/visible.ts";
import { Label, listOf } from "../../hub/shapes.ts";
import { callOf, route } from "../api/route.ts";
import { Batch, Done, Superseded } from "../api/shapes.ts";

const Flag = v.optional(v.boolean());

const LastPlace = v.pipe(
  v.string(),
  v.regex(/^\d{1,16}(?:\.\d{1,16}){2}$/, "expected the place that the last take gave"),
  v.transform((text) => text.split(".").map(Number) as Place),
);

export const readerRoutes = [
  route({
    method: "PUT",
    path: "/v1/readers/:id",
    summary:
      "Open a reader that claims what it takes, under a random id. It lives while this answer is open and it is " +
      "called at least every 35 s. After an empty take, a `change` event says when to take again",
    input: v.strictObject({
      peek: Flag,
      waking: Flag,
      backlogOnly: Flag,
      repliesTo: v.optional(Label()),
      orFinal: v.optional(v.boolean()),
      stream: v.optional(v.strictObject({ key: Label(), instance: v.nullable(Label()) })),
      resume: Flag,
    }),
    output: Done,
    events: true,
    handle({ service, me, id, input, request }) {
      checkIds(callOf(service, me), [input.repliesTo]);
      return service.feeds.open(me, request, () => service.readers.open(me, id, input));
    },
  }),
  route({
    method: "GET",
    path: "/v1/readers/:id",
    summary: "Keep the reader alive, and learn whether another has taken over its stream",
    output: Superseded,
    handle: async ({ service, me, id }) => ({ superseded: await service.readers.get(me, id).reader.superseded() }),
  }),
  route({
    method: "POST",
    path: "/v1/readers/:id/take",
    summary: "The next pending messages, claimed in place of any earlier claim. Marks nothing",
    input: v.strictObject({ limit: v.pipe(v.number(), v.safeInteger(), v.minValue(1)), place: v.optional(LastPlace) }),
    output: Batch,
    handle: ({ service, me, id, input }) => service.readers.get(me, id).take(input.limit, input.place),
  }),
  route({
    method: "POST",
    path: "/v1/readers/:id/offer",
    summary: "For hooks: record the markers with which messages are about to be handed to a host",
    input: v.strictObject({
      offers: listOf(v.strictObject({ id: Label(), marker: Label(), session: Label(), via: Label() })),
    }),
    output: Done,
    async handle({ service, me, id, input }) {
      await service.readers.get(me, id).reader.offer(input.offers);
      return {};
    },
  }),
  route({
    method: "POST",
    path: "/v1/readers/:id/settle",
    summary: "Mark `taken` as delivered, and give up the claim on all but `keep`",
    input: v.strictObject({ taken: listOf(Label()), keep: v.optional(listOf(Label())) }),
    output: Done,
    async handle({ service, me, id, input }) {
      await service.readers.get(me, id).reader.settle(input.taken, input.keep);
      return {};
    },
  }),
  route({
    method: "DELETE",
    path: "/v1/readers/:id",
    summary: "Give up the claim and the stream",
    output: Done,
    handle: ({ service, me, id }) => service.readers.close(me, id).then(() => ({})),
  }),
];
