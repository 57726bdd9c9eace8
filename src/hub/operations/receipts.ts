import * as v from "valibot";
import { UnknownError } from "../../errors.ts";
import { unsynced } from "../../store/database.ts";
import type { Actor } from "../hub.ts";
import { longListBytes } from "../limits.ts";
import { memberOf } from "../local/names.ts";
import * as receipts from "../local/receipts.ts";
import { checkIds } from "../local/visible.ts";
import { type Call, operation } from "../operation.ts";
import { Label, listOf, Receipt } from "../shapes.ts";

const byIds = {
  who: "member",
  input: () => ({ ids: listOf(Label()) }),
  output: () => v.looseObject({ receipts: v.array(v.looseObject({ id: v.string(), ...Receipt().entries })) }),
  threadFromBytes: longListBytes,
} as const;

const byMarkers = {
  who: "member",
  input: () => ({ markers: listOf(Label()) }),
  output: () => v.looseObject({ ids: v.array(v.string()) }),
  threadFromBytes: longListBytes,
} as const;

async function mark(call: Call<Actor>, ids: string[], to: "delivered" | "pending") {
  const { db, bell } = call.hub;
  const change = () => receipts.markByHand(db, memberOf(db, call.me), ids, to);
  try {
    const marked = await db.write(change, { synced: to === "pending" });
    bell.ring(to === "pending" ? [memberOf(db, call.me).id] : []);
    return { receipts: marked };
  } catch (error) {
    if (error instanceof UnknownError) checkIds(call, ids);
    throw error;
  }
}

export const ack = operation({
  route: "POST /v1/acks",
  summary: "Mark messages as delivered. An id that is not your mail fails the whole request",
  ...byIds,
  run: (call, { ids }) => mark(call, ids, "delivered"),
});

export const requeue = operation({
  route: "POST /v1/requeues",
  summary: "Make messages pending again",
  ...byIds,
  run: (call, { ids }) => mark(call, ids, "pending"),
});

export const unconfirmed = operation({
  route: "GET /v1/offers",
  summary: "For hooks: what was delivered to a host that has not yet shown its marker",
  who: "member",
  output: () =>
    v.looseObject({
      offers: v.array(
        v.looseObject({ id: v.string(), marker: v.string(), session: v.string(), via: v.string(), at: v.number() }),
      ),
    }),
  run: async ({ hub: { db }, me }) => ({ offers: receipts.unconfirmed(db, memberOf(db, me).id) }),
});

export const confirm = operation({
  route: "POST /v1/offers/confirm",
  summary: "For hooks: mark as seen what these markers carried",
  ...byMarkers,
  async run({ hub: { db, bell }, me }, { markers }) {
    const ids = await db.write(() => receipts.confirm(db, memberOf(db, me).id, markers), unsynced);
    if (ids.length > 0) bell.ring([]);
    return { ids };
  },
});

export const redeliver = operation({
  route: "POST /v1/offers/redeliver",
  summary: "For hooks: make what these markers carried pending again",
  ...byMarkers,
  async run({ hub: { db, bell }, me }, { markers }) {
    const { id } = memberOf(db, me);
    const ids = await db.write(() => receipts.redeliver(db, id, markers), unsynced);
    if (ids.length > 0) bell.ring([id]);
    return { ids };
  },
});
