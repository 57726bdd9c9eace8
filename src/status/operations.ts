/** The needs, as operations of the hub. */
import * as v from "valibot";
import { type Call, operation } from "../hub/operation.ts";
import { listOf } from "../hub/shapes.ts";
import type { GivenAnswer } from "../needs/approvals/decide.ts";
import { needKinds } from "../needs/causes.ts";
import { forMembers, type Need } from "../needs/list.ts";
import { outcomes } from "../needs/store.ts";

const text = () => v.nullable(v.string());

const OneNeed = () =>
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
        outcome: v.picklist(outcomes),
      }),
    ),
    since: v.string(),
    closedAt: text(),
  });

const Needs = () => v.object({ needs: v.array(OneNeed()) });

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

/** On the hub's machine anyone can give any name, so a decision there is the user's. */
async function decide({ hub, me }: Call, id: string, given: Omit<GivenAnswer, "by">): Promise<Need> {
  const by = me?.name ?? (await import("../agents/infer.ts")).userName() ?? `user ${process.getuid?.()}`;
  return (await import("./needs.ts")).answerNeed(hub, id, { by, ...given });
}

// Longer than the wait for the host's evidence, and for a lock before it.
const answering = { who: "operator", output: OneNeed, onceMs: 60_000 } as const;

export const approve = operation({
  route: "POST /v1/needs/:id/approve",
  summary: 'Allow one request, once. The outcome of its decision is "applied" only if the host has shown that',
  ...answering,
  input: () => ({ id: v.string() }),
  run: (call, { id }) => decide(call, id, { answer: "approve" }),
});

export const deny = operation({
  route: "POST /v1/needs/:id/deny",
  summary: 'Refuse one request. The outcome of its decision is "applied" only if the host has shown that',
  ...answering,
  input: () => ({ id: v.string(), reason: v.nullish(v.string()) }),
  run: (call, { id, reason }) => decide(call, id, { answer: "deny", reason: reason || undefined }),
});
