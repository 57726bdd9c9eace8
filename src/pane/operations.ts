import * as v from "valibot";
import { operation } from "../hub/operation.ts";
import { Time } from "../hub/shapes.ts";
import { statuses } from "./decide.ts";
import { NameOrPane } from "./names.ts";

const byName = {
  who: "operator",
  input: () => ({ name: NameOrPane }),
  output: () =>
    v.looseObject({
      pane: v.string(),
      target: v.string(),
      name: v.nullable(v.string()),
      host: v.nullable(v.string()),
      status: v.picklist(statuses),
      reason: v.string(),
      restarts: v.number(),
      action: v.nullable(v.string()),
      stale: v.number(),
      unread: v.nullable(v.number()),
      command: v.string(),
      lastChangeAt: Time(),
      checkedAt: Time(),
    }),
  // Longer than the wait for a watchdog's check and a start together.
  onceMs: 180_000,
} as const;

export const restart = operation({
  route: "POST /v1/agents/:name/restart",
  summary: "Restart an agent in its pane, with its conversation",
  ...byName,
  run: async (_, { name }) => (await import("./named.ts")).restartByName(name),
});

export const stop = operation({
  route: "POST /v1/agents/:name/stop",
  summary: "End an agent that runs in a pane. Its name and mail stay",
  ...byName,
  run: async (_, { name }) => (await import("./named.ts")).stopByName(name),
});
