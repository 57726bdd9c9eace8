import { expect, test } from "bun:test";
import { Holders } from "../../src/hub/local/holders.ts";
import { Team } from "../support/team.ts";

test("a holder whose folder has been moved aside says that the store was replaced", async () => {
  await using team = new Team();
  const holders = new Holders(`${team.state}/mail`);
  for (const use of [() => holders.own(), () => holders.sweep()]) expect(use).toThrow("was deleted or replaced");
});
