import { expect, test } from "bun:test";
import ms from "ms";
import { ago } from "../../src/time.ts";

test("an age is given in the largest unit of which it has two", () => {
  const ages = (["119m", "47h", "2d", "400d"] as const).map((age) => ago(Date.now() - ms(age)));
  expect(ages).toEqual(["119m ago", "47h ago", "2d ago", "400d ago"]);
});
