import { expect, test } from "bun:test";
import type { Hooked } from "../../src/agents/record.ts";
import { type Observation, reduce, unobserved } from "../../src/agents/reduce.ts";
import { wakeChannel } from "../../src/delivery/channels/wake.ts";
import type { Message } from "../../src/hub/hub.ts";

const session = { name: "ana", host: "opencode", id: "s", owner: null, startedAt: 0, unchecked: false };
const message = { id: "abcdefghijkl", from: "bob", to: "ana", kind: "direct", body: "hello" } as Message;

test.each<[string, Observation[], number | "later"]>([
  ["is still idle", [], 1],
  ["has left its conversation", [{ kind: "hook", at: 0, step: "leave" }], "later"],
  ["has failed", [{ kind: "hook", at: 0, step: "halt", cause: "401" }], "later"],
  ["has died", [{ kind: "exit" }], "later"],
])("mail that was claimed for an agent that %s meanwhile", async (_, seen, taken) => {
  let [observed, wakes] = [unobserved, 0];
  const waker = { startMs: 0, wake: async () => void wakes++ };
  const channel = wakeChannel({} as never, waker, () => ({ name: "ana", session, observed }) as Hooked);
  await channel.ready?.();
  observed = seen.reduce(reduce, observed);
  expect(await channel.put([message], { offer: async () => {} })).toBe(taken);
  expect(wakes).toBe(taken === 1 ? 1 : 0);
});
