import { expect, test } from "bun:test";
import { startMcp } from "../cli/stores/support.ts";
import { startWith } from "./team.ts";

test("the release acknowledges nothing into a store that a restore has replaced, and uses the restored one", async () => {
  await using team = await startWith("released");
  await using bob = await startMcp(team, "bob", [team.released.program]);
  expect(await bob.call("send", { to: "pat", body: "before" })).toStartWith("sent");
  await team.today.json(["hub", "backup", "copy.db"]);
  await team.today.json(["hub", "restore", "copy.db"]);
  expect(await bob.call("send", { to: "pat", body: "refused" })).toStartWith("ERROR");
  await team.released.send("bob", "pat", "after");
  expect(await team.released.inbox("pat")).toEqual(["before", "after"]);
});
