import { expect, test } from "bun:test";
import { BelayError } from "../../src/errors.ts";
import type { LocalHub } from "../../src/hub/local/local-hub.ts";
import { add, close, give, take } from "../../src/hub/operations/tasks.ts";
import { queueLength } from "../../src/link/outbox.ts";
import { waitFor } from "../support/wait.ts";
import { ana, bob, cy, heal, pair } from "./pair.ts";
import { bodies, read, World } from "./world.ts";

const ask = async (hub: LocalHub, to: string, body: string, after?: string[]) =>
  (await hub.call(add, { to, body, after }, ana)).id;

/** Settles, checks that all machines hold the same tasks, and gives those. */
async function agreed(world: World) {
  await heal(world);
  const [first = [], ...rest] = await Promise.all(
    world.hubs.map(async (hub) =>
      (await hub.tasks({ all: true }))
        .map(({ body, state, owner, result }) => ({ body, state, owner, result }))
        .sort((a, b) => a.body.localeCompare(b.body)),
    ),
  );
  for (const other of rest) expect(other).toEqual(first);
  return first;
}

test("the take that reaches the stream first wins, and the loser goes on to the next task", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.join(cy, ["dev"]);
  await ask(a, "dev", "one");
  await ask(a, "dev", "two");
  await world.settle();
  const takes = Promise.all([a.call(take, {}, cy), b.call(take, {}, bob)]);
  await waitFor("both takes", () => queueLength(a.db) > 0 && queueLength(b.db) > 0);
  expect(await a.tasks()).toMatchObject([{ owner: null }, { owner: null }]);
  await world.push(b);
  await waitFor("the answers", async () => {
    await world.settle();
    return Bun.peek.status(takes) !== "pending";
  });
  expect(await takes).toMatchObject([{ task: { body: "two" } }, { task: { body: "one" } }]);
  expect(await agreed(world)).toMatchObject([{ owner: "bob" }, { owner: "cy" }]);
});

test("of changes made apart, the first in the stream stands, and those involved are told", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.join(cy, []);
  const [one, two] = [await ask(a, "bob", "one"), await ask(a, "bob", "two")];
  await world.settle();
  await read(b, "bob");
  expect(await agreed(world)).toMatchObject([{ state: "taken" }, { state: "taken" }]);
  await a.call(close, { id: one, how: "cancel" }, ana);
  await a.call(give, { id: two, to: "cy" }, ana);
  for (const id of [one, two]) await b.call(close, { id, how: "done", text: "ok" }, bob);
  await world.push(b);
  expect(await agreed(world)).toMatchObject(Array(2).fill({ state: "done", owner: "bob", result: "ok" }));
  expect(await read(a, "cy")).toMatchObject([{ task: { next: null } }, { body: expect.stringMatching("end is done") }]);
});

test("a task after two that are done on different machines is handed over once", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  await a.join(cy, []);
  const [one, two] = [await ask(a, "bob", "one"), await ask(a, "ana", "two")];
  await ask(a, "cy", "both", [one, two]);
  await world.settle();
  await b.call(close, { id: one, how: "done" }, bob);
  await a.call(close, { id: two, how: "done" }, ana);
  // Added in ignorance of the result.
  await ask(a, "cy", "late", [one]);
  await world.push(b, false);
  await agreed(world);
  expect((await bodies(b, "cy")).map((body) => /: (\w+)/.exec(body)?.[1]).sort()).toEqual(["both", "late"]);
});

test("after a gap, machines learn of the tasks and the results that they missed", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  const closed = await ask(a, "bob", "closed");
  await world.settle();
  await a.call(close, { id: closed, how: "cancel" }, ana);
  await ask(a, "bob", "missed");
  await world.settle([a]);
  await a.send(ana, { to: "bob", body: "last" });
  await world.settle([a]);
  world.expire();
  await world.settle();
  expect(await b.tasks({ all: true })).toMatchObject([{ state: "cancelled" }, { body: "missed", state: "open" }]);
});

test("an owner that is removed on a machine that had not heard of its task is reported all the same", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  const first = await ask(a, "ana", "first");
  await ask(a, "bob", "lost", [first]);
  await read(a, "ana");
  await b.remove("bob", { force: true });
  await world.push(b);
  await world.pull(a);
  await world.settle();
  expect(await b.tasks()).toMatchObject([{ body: "first" }, { state: "blocked", owner: null }]);
  expect(await bodies(a, "ana")).toEqual([expect.stringMatching("bob was removed")]);
});

test("whatever three machines do to tasks while apart, they end agreeing, and no task is left waiting for nothing", async () => {
  for (let seed = 1; seed <= 4 * Number(process.env.FUZZ_TIMES ?? 1); seed++) {
    await using world = new World();
    const [a] = await pair(world);
    await world.add();
    await a.join(cy, ["dev"]);
    await world.settle();
    let draws = 0;
    const pick = <Item>(items: readonly Item[]) =>
      items[Number(Bun.hash(`${draws++}`, seed) % BigInt(items.length || 1))] as Item;
    for (let turn = 0; turn < 80; turn++) {
      const [hub, me, to] = [pick(world.hubs), pick([ana, bob, cy]), pick(["bob", "cy", "dev"])];
      const id = pick(await hub.tasks())?.id ?? "";
      const steps: (() => Promise<unknown>)[] = [
        () => hub.call(add, { to, body: `task ${turn}`, after: pick([[], [id]]) }, me),
        () => hub.call(close, { id, how: pick(["done", "done", "cancel"] as const), text: `turn ${turn}` }, me),
        () => hub.call(give, { id, to }, me),
        () => read(hub, me.name),
        () => world.push(hub, pick([true, true, false])),
        () => world.pull(hub, pick([1, 2, 100])),
      ];
      await pick(steps)().catch((error) => error instanceof BelayError || Promise.reject(error));
    }
    await agreed(world);
    const tasks = await a.tasks({ all: true });
    const isDone = (id: string) => tasks.some((task) => task.id === id && task.state === "done");
    expect(tasks.filter(({ state, after }) => state === "blocked" && after.every(isDone))).toEqual([]);
  }
});
