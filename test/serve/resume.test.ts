import { expect, test } from "bun:test";
import { SupersededError } from "../../src/hub/errors.ts";
import { Readers } from "../../src/serve/feeds/readers.ts";
import { bodies, failure, ids, next, startWorld } from "../hub/contract/world.ts";

const stream = { key: "a", instance: "s.1" };

test("offers and marks made while the server is away are recorded on its return", async () => {
  await using world = await startWorld(true);
  const { ana, bob } = world;
  const { id } = await ana.send("bob", "1");
  const reader = await bob.read({ stream });
  await reader.take(9);
  await world.outage(async () => {
    await reader.offer([{ id, marker: "m", session: "s", via: "wake" }]);
    await reader.settle([id]);
    await world.store.send(ana.me, { to: "bob", body: "2" });
  });
  expect(bodies(await next(reader))).toEqual(["2"]);
  expect(await bob.hub.unconfirmed(bob.me)).toMatchObject([{ id, marker: "m" }]);
  expect(await bob.member()).toMatchObject({ listening: true, instance: "s.1" });
});

test("closing makes the marks that are still owed", async () => {
  await using world = await startWorld(true);
  const { ana, bob } = world;
  await ana.send("bob", "1");
  const reader = await bob.read({ stream });
  const batch = await reader.take(9);
  await world.outage(() => reader.settle(ids(batch)));
  await reader.close();
  expect(await bob.pending()).toEqual([]);
});

test("a peeking reader keeps its place, and a backlog reader its end", async () => {
  await using world = await startWorld(true);
  const { ana, bob } = world;
  for (const body of ["1", "2"]) await ana.send("bob", body);
  const reader = await bob.read({ peek: true, backlogOnly: true });
  await reader.take(1);
  await world.outage(() => world.store.send(ana.me, { to: "bob", body: "3" }));
  expect(bodies(await reader.take(9))).toEqual(["2"]);
});

test.each([
  ["a", new SupersededError().message],
  ["b", '"bob" already has a live watcher, held by instance s.2'],
])("a returning reader does not take the stream from one with key %s that came meanwhile", async (key, message) => {
  await using world = await startWorld(true);
  const { bob, store } = world;
  const reader = await bob.read({ stream });
  await world.outage(() => store.read(bob.me, { stream: { key, instance: "s.2" } }));
  expect(await failure(next(reader))).toMatchObject({ exitCode: 3, message });
  expect(await bob.member()).toMatchObject({ instance: "s.2" });
});

test("a client that falls silent loses its claim and its stream", async () => {
  await using world = await startWorld(false);
  await world.ana.send("bob", "1");
  const readers = new Readers(world.store, 50);
  const me = { name: "bob", member: 2, token: "" };
  const source = await readers.open(me, "r", { stream });
  expect((await readers.get(me, "r").take(9)).messages).toHaveLength(1);
  expect(await source.next()).toBeUndefined();
  expect(await world.bob.member()).toMatchObject({ listening: false });
  expect(bodies(await (await world.bob.read()).take(9))).toEqual(["1"]);
});
