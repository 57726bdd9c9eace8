import * as v from "valibot";
import { UnknownError } from "../../errors.ts";
import { type Basics, type Call, Label, listOf, route, threadRoute } from "../api/route.ts";
import { Ids, Marks, Offers } from "../api/shapes.ts";
import { longListBytes } from "../limits.ts";
import { checkIds } from "./visible.ts";

const IdList = v.strictObject({ ids: listOf(Label) });
const MarkerList = v.strictObject({ markers: listOf(Label) });

async function mark(how: "ack" | "requeue", { service, me, input }: Call<{ ids: string[] }, Basics>) {
  try {
    return { receipts: await service.hub[how](me, input.ids) };
  } catch (error) {
    if (error instanceof UnknownError) checkIds(service, me, input.ids);
    throw error;
  }
}

export const receiptRoutes = [
  threadRoute({
    method: "POST",
    path: "/v1/acks",
    threadFromBytes: longListBytes,
    summary: "Mark messages as delivered. An id that is not your mail fails the whole request",
    input: IdList,
    output: Marks,
    handle: (call) => mark("ack", call),
  }),
  threadRoute({
    method: "POST",
    path: "/v1/requeues",
    threadFromBytes: longListBytes,
    summary: "Make messages pending again",
    input: IdList,
    output: Marks,
    handle: (call) => mark("requeue", call),
  }),
  route({
    method: "GET",
    path: "/v1/offers",
    summary: "For hooks: what was delivered to a host that has not yet shown its marker",
    output: Offers,
    handle: async ({ service, me }) => ({ offers: await service.hub.unconfirmed(me) }),
  }),
  threadRoute({
    method: "POST",
    path: "/v1/offers/confirm",
    threadFromBytes: longListBytes,
    summary: "For hooks: mark as seen what these markers carried",
    input: MarkerList,
    output: Ids,
    handle: async ({ service, me, input }) => ({ ids: await service.hub.confirm(me, input.markers) }),
  }),
  threadRoute({
    method: "POST",
    path: "/v1/offers/redeliver",
    threadFromBytes: longListBytes,
    summary: "For hooks: make what these markers carried pending again",
    input: MarkerList,
    output: Ids,
    handle: async ({ service, me, input }) => ({ ids: await service.hub.redeliver(me, input.markers) }),
  }),
];
