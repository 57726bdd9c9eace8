/** The needs, as operations of the hub. */
import * as v from "valibot";
import { operation } from "../hub/operation.ts";
import { listOf } from "../hub/shapes.ts";
import { needKinds } from "../needs/causes.ts";
import type { Need } from "../needs/list.ts";

const text = () => v.nullable(v.string());

const Needs = () =>
  v.object({
    needs: v.array(
      v.object({
        id: v.string(),
        kind: v.picklist(needKinds),
        name: text(),
        host: text(),
        machine: text(),
        reason: v.string(),
        tool: text(),
        detail: text(),
        where: v.nullable(v.object({ dir: text(), socket: text(), pane: text() })),
        answerable: v.boolean(),
        decision: v.nullable(
          v.object({
            by: v.string(),
            answer: v.picklist(["approve", "deny"]),
            reason: v.optional(v.string()),
            at: v.string(),
          }),
        ),
        since: v.string(),
        closedAt: text(),
      }),
    ),
  });

const forMembers = (need: Need): Need => ({
  ...need,
  tool: null,
  detail: null,
  where: null,
  answerable: false,
  decision: null,
});

export const needs = operation({
  route: "GET /v1/needs",
  summary: "What is waiting for a person. Only an operator gets what about, and where",
  who: "anyone",
  input: () => ({ all: v.optional(v.boolean()) }),
  output: Needs,
  threadFromBytes: 0,
  async run({ hub, access }, input) {
    const all = await (await import("./needs.ts")).lookAtNeeds(hub, input);
    return { needs: access === "member" ? all.map(forMembers) : all };
  },
});

export const dismiss = operation({
  route: "POST /v1/needs/dismiss",
  summary: "Close needs without answering them",
  who: "operator",
  input: () => ({ ids: listOf(v.string()) }),
  output: Needs,
  threadFromBytes: 0,
  run: async ({ hub }, { ids }) => ({ needs: await (await import("./needs.ts")).dismissNeeds(hub, ids) }),
});
