import { expect, spyOn, test } from "bun:test";
import { Commits } from "../../src/serve/commits.ts";
import { startWorld } from "../hub/contract/world.ts";
import { numbered } from "../support/wait.ts";

const ana = { name: "ana" };

test("sends that come together share one synced commit, in order, even around one that is refused", async () => {
  await using world = await startWorld(false);
  const { db } = world.store;
  await db.write(() => {}, { synced: false });
  const run = spyOn(db, "run");
  const commits = new Commits(world.store);
  const sends = numbered(9).map((body) => commits.send(ana, { to: body === "5" ? "nobody" : "bob", body }));
  expect((await Promise.allSettled(sends)).filter(({ status }) => status === "rejected")).toHaveLength(1);
  expect(run.mock.calls.filter(([sql]) => sql === "COMMIT")).toHaveLength(1);
  expect(db.get("PRAGMA synchronous")).toEqual({ synchronous: 2 });
  expect(await world.bob.pending()).toEqual(["1", "2", "3", "4", "6", "7", "8", "9"]);
});

test("when the store is full, no send of the group is acknowledged or stored, and later ones are", async () => {
  await using world = await startWorld(false);
  const { db } = world.store;
  const commits = new Commits(world.store);
  db.exec("PRAGMA max_page_count = 1");
  const sends = ["small", "x".repeat(500_000)].map((body) => commits.send(ana, { to: "bob", body }));
  expect((await Promise.allSettled(sends)).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  await commits.send(ana, { to: "bob", body: "later" });
  expect(await world.bob.pending()).toEqual(["later"]);
});
