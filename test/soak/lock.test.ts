/** No skip hurries a wait for a lock, so this one sits through it. `test/store/patience.test.ts` is the quick form. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { expectError } from "../support/expect.ts";
import { startTeam } from "../support/team.ts";

test("a send gives up on a write lock only after 15 s, and the next goes through once it is free", async () => {
  await using team = await startTeam(["ana", "bob"]);
  using db = new Database(`${team.state}/mail/mail.db`);
  db.run("BEGIN IMMEDIATE");
  const start = performance.now();
  expectError(await team.belay(["send", "bob", "one", "--as", "ana"]), 1, "stayed locked for 15 s");
  expect(performance.now() - start).toBeGreaterThan(15_000);
  const waiting = team.belay(["send", "bob", "two", "--as", "ana"]);
  db.run("COMMIT");
  await waiting;
  expect(await team.inbox("bob")).toEqual(["two"]);
});
