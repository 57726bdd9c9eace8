import { expect, test } from "bun:test";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { whyNoReply } from "../../src/watch/no-reply.ts";
import { startTeam } from "../support/team.ts";

test("how far a question got is told though the history is too slow to read", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const { id } = await team.send("ana", "bob", "ready?");
  const hub = await LocalHub.open(team.state);
  hub.log = () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) }) as never;
  expect(await whyNoReply(hub, { name: "ana" }, id).finally(() => hub.close())).toEqual(["it is pending for bob"]);
});
