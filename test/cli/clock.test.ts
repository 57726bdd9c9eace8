import { expect, test } from "bun:test";
import { startTeam } from "../support/team.ts";

test("a wait longer than any timer holds ends when its time is up, and no sooner", async () => {
  await using team = (await startTeam(["ann"])).useClock();
  const watcher = team.start(["watch", "--as", "ann", "--timeout", "30d"]);
  await team.send("bob", "ann", "hello");
  await watcher.waitForLines(1);
  team.skip("29d");
  const { at } = await team.send("bob", "ann", "still there?");
  await watcher.waitForLines(2);
  expect(Math.abs(Date.parse(at) - team.now())).toBeLessThan(600_000);
  team.skip("1d");
  expect((await watcher.done).code).toBe(0);
});
