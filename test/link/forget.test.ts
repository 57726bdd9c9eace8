/** Machines that no longer have, or never had, some of what the others know. */
import { expect, test } from "bun:test";
import { enrol } from "../../src/link/enrol.ts";
import { seal } from "../../src/link/envelope.ts";
import { problems } from "../../src/link/problems.ts";
import { ana, bob, cy, heal, pair } from "./pair.ts";
import { contents } from "./stores.ts";
import { bodies, World } from "./world.ts";

test("mail that is requeued reaches a machine that has pruned it, for that name alone and once", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await b.join(cy, ["dev"]);
  await world.settle();
  const { id } = await a.send(ana, { to: "dev", body: "again" });
  await world.settle();
  await bodies(a, "bob");
  await world.settle();
  await bodies(b, "cy");
  expect((await b.prune({ olderThanMs: 0 })).deleted).toBe(1);
  await a.requeue(bob, [id]);
  await heal(world);
  expect([await bodies(b, "bob"), await bodies(b, "cy")]).toEqual([["again"], []]);
  await b.prune({ olderThanMs: 0 });
  for (const { bytes } of world.stream.slice()) world.append(bytes);
  await world.settle();
  expect(contents(b.db).messages).toEqual([]);
});

test.each([false, true])("a machine learns what was read during its gap (pruned since: %p)", async (pruned) => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.send(ana, { to: "bob", body: "read meanwhile" });
  await world.settle();
  await bodies(a, "bob");
  await world.settle([a]);
  if (pruned) await a.prune({ olderThanMs: 0 });
  await a.join(cy, []);
  await world.settle([a]);
  world.expire();
  await world.settle();
  expect(problems(b.db)).toMatchObject([{ kind: "gap" }]);
  expect(await bodies(b, "bob")).toEqual([]);
});

test("mail arrives though the request for it was dropped from the stream too", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.send(ana, { to: "bob", body: "twice missed" });
  await world.settle([a]);
  for (const hub of [a, b]) {
    await hub.join(cy, [hub === a ? "one" : "two"]);
    await world.settle([hub]);
    world.expire();
  }
  await b.join(cy, ["three"]);
  await world.settle([b]);
  world.expire();
  // Only now does a come back, to find a gap where b had asked.
  await world.settle([a]);
  expect(await world.pull(b)).toEqual([]);
  expect(await bodies(b, "bob")).toEqual(["twice missed"]);
});

test("a store that leaves its team and comes back shares the marks on the team's mail again", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  const early = await a.send(ana, { to: "bob", body: "read before the catch-up" });
  await a.send(ana, { to: "bob", body: "read after it" });
  await world.settle();
  await world.relink(b);
  await b.ack(bob, [early.id]);
  await heal(world);
  expect(await bodies(b, "bob")).toEqual(["read after it"]);
  await heal(world);
  expect(await bodies(a, "bob")).toEqual([]);
});

test("a stamp at the limit does not keep a machine from sending its own", async () => {
  await using world = new World();
  const [a] = await pair(world);
  const change = { type: "member", name: "far", member: "", value: "far", stamp: 2 ** 52 };
  world.append(seal({ id: "elsewhere000", name: "elsewhere" }, [change]));
  await world.settle();
  await a.join(cy, ["dev"]);
  await heal(world);
  expect(problems(a.db)).toEqual([]);
});

test("a machine whose id has been spoilt takes a new one, and its mail still crosses", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.db.write(() => a.db.run("UPDATE link SET machine = '../x', holder = NULL"));
  await a.send(ana, { to: "bob", body: "crosses" });
  await enrol(a, "team", "a");
  await heal(world);
  expect(await bodies(b, "bob")).toEqual(["crosses"]);
});
