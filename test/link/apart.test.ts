/** What two machines do while they cannot hear each other, and how it is settled. */
import { expect, setSystemTime, test } from "bun:test";
import { add } from "../../src/hub/operations/members.ts";
import { problems } from "../../src/link/problems.ts";
import { ana, bob, cy, heal, pair } from "./pair.ts";
import { contents } from "./stores.ts";
import { bodies, World } from "./world.ts";

test("a post is owed to the members that its own machine knew", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await b.join(cy, ["dev"]);
  await b.leave(bob, ["dev"]);
  const { id } = await a.send(ana, { to: "dev", body: "while apart" });
  await heal(world);
  expect((await b.show(id)).receipts).toEqual([{ name: "bob", state: "pending" }]);
  expect(await a.rooms()).toMatchObject([{ name: "dev", members: ["ana", "cy"] }]);
});

test("a member that is added from another machine is in the room on both, and is told on its own", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.call(add, { room: "review", names: ["bob"] }, ana);
  await heal(world);
  expect(await b.who("review")).toMatchObject([{ name: "bob", unread: 1 }]);
});

test("a leave that knew of a join wins over it, though its clock is years behind", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  try {
    setSystemTime(new Date("2040-01-01"));
    await a.join(cy, ["dev"]);
    await world.settle();
    setSystemTime(new Date("2001-01-01"));
    await b.leave(cy, ["dev"]);
    await heal(world);
  } finally {
    setSystemTime();
  }
  expect((await a.rooms())[0]?.members).toEqual(["ana", "bob"]);
});

test("a name registered on both sides is one inbox, with the mail of both", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.join({ name: "Cy", human: true }, ["ops"]);
  await b.join(cy, ["dev"]);
  await a.send(ana, { to: "cy", body: "from a" });
  await b.send(bob, { to: "cy", body: "from b" });
  await heal(world);
  expect((await b.who()).filter(({ name }) => /^cy$/i.test(name))).toMatchObject([
    { human: true, rooms: ["dev", "ops"] },
  ]);
  expect(await bodies(b, "cy")).toEqual(["from b", "from a"]);
});

test.each(["ops", "o".repeat(64)])(
  "a member keeps %s from a room, which moves with its members and posts",
  async (name) => {
    await using world = new World();
    const [a, b] = await pair(world);
    await a.join({ name }, []);
    await a.send(ana, { to: name, body: "private" });
    await b.join(cy, [name]);
    await b.send(bob, { to: name, body: "post" });
    await heal(world);
    const room = (await a.rooms()).find((one) => one.name !== "dev");
    expect(room).toMatchObject({
      name: expect.stringMatching(name === "ops" ? /^ops-room$/ : /^o{51}\w{8}-room$/),
      members: ["cy"],
    });
    for (const hub of [a, b]) {
      expect((await Array.fromAsync(hub.log({ about: room?.name }))).map(({ body }) => body)).toEqual(["post"]);
      expect(problems(hub.db)).toMatchObject([{ kind: "moved", count: 1 }]);
    }
    expect([await bodies(b, name), await bodies(a, "cy")]).toEqual([["private"], ["post"]]);
  },
);

test("a removed name comes back for mail that its remover did not know of, and not for what was dropped", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.send(ana, { to: "bob", body: "dropped" });
  await world.settle();
  await a.remove("bob", { force: true });
  await b.send(cy, { to: "bob", body: "kept" });
  await heal(world);
  expect((await a.who()).find(({ name }) => name === "bob")).toMatchObject({ rooms: [], unread: 1 });
  expect(await bodies(a, "bob")).toEqual(["kept"]);
  await world.settle();
  await b.remove("bob", { force: false });
  await heal(world);
  expect((await a.who()).map(({ name }) => name)).toEqual(["ana", "cy"]);
});

test("a name read on both sides gets a repeat, and a requeue outlasts a late mark", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  const { id } = await a.send(ana, { to: "bob", body: "twice" });
  await world.settle();
  expect([await bodies(a, "bob"), await bodies(b, "bob")]).toEqual([["twice"], ["twice"]]);
  await a.requeue(bob, [id]);
  await heal(world);
  expect(await bodies(b, "bob")).toEqual(["twice"]);
  await heal(world);
  expect(await bodies(a, "bob")).toEqual([]);
});

test("a key holds across machines, and one used on both sides drops neither message", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  const first = await a.send(ana, { to: "bob", body: "once", key: "1" });
  await a.send(ana, { to: "bob", body: "on a", key: "2" });
  await b.send(ana, { to: "bob", body: "on b", key: "2" });
  await heal(world);
  expect((await b.send(ana, { to: "bob", body: "once", key: "1" })).id).toBe(first.id);
  expect(await bodies(a, "bob")).toEqual(["once", "on a", "on b"]);
});

test("prune keeps what has yet to be sent, and what it deletes does not come back", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.send(ana, { to: "ana", body: "read at once" });
  await bodies(a, "ana");
  expect((await a.prune({ olderThanMs: 0 })).deleted).toBe(0);
  await world.push(a, false);
  await heal(world);
  expect(contents(b.db).messages).toHaveLength(1);
  expect((await a.prune({ olderThanMs: 0 })).deleted).toBe(1);
  for (const { bytes } of world.stream.slice()) world.append(bytes);
  await world.settle();
  expect(contents(a.db).messages).toEqual([]);
});

test("a new machine's own names and rooms outrank the team's old leaves and removals", async () => {
  await using world = new World();
  const [a] = await pair(world);
  await a.leave(ana, ["dev"]);
  await a.remove("bob", { force: false });
  await world.settle();
  const late = await world.add((hub) =>
    Promise.all([hub.join(ana, ["dev"]), hub.join(bob, []), hub.bind(["key"], "bob")]),
  );
  await world.pull(late);
  expect(await late.identify(["key"])).toBe("bob");
  await heal(world);
  expect(await a.who()).toMatchObject([
    { name: "ana", rooms: ["dev"] },
    { name: "bob", rooms: [] },
  ]);
});

test("a change is queued in the transaction that makes it", async () => {
  await using world = new World();
  const [a] = await pair(world);
  a.db.exec("CREATE TEMP TRIGGER jam BEFORE INSERT ON link_queue BEGIN SELECT RAISE(ABORT, 'jammed'); END");
  const before = contents(a.db);
  await expect(a.send(ana, { to: "bob", body: "lost?" })).rejects.toThrow("jammed");
  await expect(a.leave(ana, ["dev"])).rejects.toThrow("jammed");
  expect(contents(a.db)).toEqual(before);
});

test("a loop between agents on two machines is held back, and people are told once", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.join({ name: "lead", human: true }, []);
  const agents = [
    [a, ana, "bob"],
    [b, bob, "ana"],
  ] as const;
  for (const [hub, me] of agents) {
    hub.config = { hub: { max_hops: 3 } };
    await hub.report(me, { host: "claude", state: "idle" });
  }
  for (const [hub, me, to] of [...agents, ...agents]) {
    await bodies(hub, me.name);
    await hub.send(me, { to, body: "thanks" });
    await world.settle();
  }
  expect((await a.who()).find(({ name }) => name === "ana")).toMatchObject({ unread: 1, waking: 0 });
  expect(await bodies(b, "lead")).toEqual([expect.stringContaining("Possible loop")]);
});

test.each([
  ["was removed long ago", "ops", []],
  ["still exists", "ops-room", ["private"]],
])("a new machine brings a room with the name of a member that %s", async (_, room, mail) => {
  await using world = new World();
  const [a] = await pair(world);
  await a.join({ name: "ops" }, ["dev"]);
  await a.send(ana, { to: "ops", body: "private" });
  await world.settle();
  if (mail.length === 0) await a.remove("ops", { force: true });
  await world.settle();
  const late = await world.add((hub) => hub.join(cy, ["ops"]));
  await heal(world);
  expect(await a.rooms()).toMatchObject([{ name: "dev" }, { name: room, members: ["cy"] }]);
  if (mail.length > 0) expect(await bodies(late, "ops")).toEqual(mail);
});
