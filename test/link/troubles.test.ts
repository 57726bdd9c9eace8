import { expect, test } from "bun:test";
import { Troubles } from "../../src/link/troubles.ts";

test("a wait in vain doubles the next wait, and a failure that comes at once does not", async () => {
  const waits: number[] = [];
  const troubles = new Troubles(() => {});
  troubles.report = () => {};
  await troubles.keepTrying("ask", new AbortController().signal, async ({ patienceMs }) => {
    waits.push(patienceMs);
    if (waits.length === 2) await Bun.sleep(patienceMs);
    if (waits.length < 3) throw new Error("no answer");
  });
  expect(waits).toEqual([1_500, 1_500, 3_000]);
});
