import { expect, spyOn, test } from "bun:test";
import { Turns } from "../../src/serve/feeds/turns.ts";

test.each([
  ["quick", 0, ["a", "b", "c", "request"]],
  ["slow", 100, ["a", "request", "b", "c"]],
])("streams with %s work keep their order, and let a request in only if it would wait", async (_, costMs, order) => {
  let now = 0;
  using _clock = spyOn(performance, "now").mockImplementation(() => now);
  const turns = new Turns();
  const happened: string[] = [];
  const request = new Promise((resolve) => setImmediate(() => resolve(happened.push("request"))));
  const work = (name: string) => async () => {
    now += costMs;
    happened.push(name);
    if (name === "b") throw new Error("one stream's failure is its own");
  };
  await Promise.allSettled([request, ...["a", "b", "c"].map((name) => turns.run(work(name)))]);
  expect(happened).toEqual(order);
});
