import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { kernel } from "../../src/runtime/kernel.ts";
import { Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

test("a touch is reported though it comes straight after another", async () => {
  await using team = new Team();
  const file = team.write("bell", "");
  const touch = () => utimesSync(file, new Date(), new Date());
  let calls = 0;
  const stop = kernel.watchFile(file, () => ++calls < 10 && touch());
  touch();
  await waitFor("each touch to lead to the next", () => calls >= 10, 10_000).finally(stop);
  expect(calls).toBeGreaterThanOrEqual(10);
});
