import { expect, test } from "bun:test";
import type { LocalHub } from "../../src/hub/local/local-hub.ts";
import { add, close, give, take } from "../../src/hub/operations/tasks.ts";
import { noticeTask } from "../../src/hub/tasks/actions.ts";
import { offerMs } from "../../src/hub/tasks/limits.ts";
import { type Candidate, planOffers } from "../../src/hub/tasks/offers.ts";
import { bodies, read } from "../link/world.ts";
import { failure, startWorld } from "./contract/world.ts";

const [ana, bob, cy] = [{ name: "ana" }, { name: "bob" }, { name: "cy" }];
const ask = async (hub: LocalHub, to: string, body: string, after?: string[]) =>
  (await hub.call(add, { to, body, after }, ana)).id;

const now = 10 * offerMs;
const agent = (name: string, more: Partial<Candidate> = {}): Candidate => ({
  name,
  state: "idle",
  since: new Date(0).toJSON(),
  unread: 0,
  busy: false,
  last: undefined,
  ...more,
});
const offered = (agoMs: number, took = 0, n = 50) => ({ last: { n, at: now - agoMs, took } });

test.each<[string, number, Candidate[], string[]]>([
  ["one task wakes one agent", 1, [agent("a"), agent("b")], ["a 1"]],
  ["many wake each agent once", 5, [agent("a"), agent("b")], ["a 1", "b 2"]],
  ["nobody is told of what it asked for", 1, [agent("lead"), agent("b")], ["b 1"]],
  ["only idle agents are told", 2, [agent("a", { state: "working" }), agent("b", { state: "dead" })], []],
  ["one with nothing to do comes first", 1, [agent("a", { busy: true }), agent("b")], ["b 1"]],
  ["an agent has time to decide", 1, [agent("a", offered(1)), agent("b")], []],
  ["but not for ever", 1, [agent("a", offered(offerMs)), agent("b")], ["b 1"]],
  ["nor past its turn", 1, [agent("a", { ...offered(9), since: new Date(now).toJSON() }), agent("b")], ["b 1"]],
  ["one that passed hears only of newer tasks", 3, [agent("a", offered(offerMs, 0, 2))], ["a 3"]],
  ["one that has finished its last is asked again", 1, [agent("a", offered(1, 1))], ["a 1"]],
  ["but not while it has that one", 1, [agent("a", { ...offered(1, 1), busy: true })], []],
])("offers: %s", (_, count, agents, expected) => {
  const open = Array.from({ length: count }, (_, index) => ({ id: `${index + 1}`, asker: "lead", n: index + 1 }));
  expect(planOffers(open, agents, now).map(({ name, id }) => `${name} ${id}`)).toEqual(expected);
});

test("twelve tasks cost three agents a message each, and the rest are offered as agents fall idle", async () => {
  await using world = await startWorld(false);
  const { store } = world;
  const workers = ["w1", "w2", "w3", "w4"];
  const is = (name: string, state: "idle" | "working") => store.report({ name }, { host: "claude", state });
  for (const name of [...workers, "bob"]) await store.join({ name }, ["dev"]);
  for (const name of workers) await is(name, name === "w4" ? "working" : "idle");
  for (let index = 0; index < 12; index++) await ask(store, "dev", `job ${index}`);
  const unread = async () => (await store.who("dev")).map(({ unread }) => unread);
  expect(await unread()).toEqual([12, 1, 1, 1, 0]);

  await is("w1", "working");
  const { task } = await store.call(take, {}, { name: "w1" });
  await store.call(close, { id: task?.id ?? "", how: "done" }, { name: "w1" });
  for (const name of ["w1", "w4", "w1", "w4"]) await is(name, "idle");
  expect(await unread()).toEqual([12, 1, 1, 1, 1]);
  expect(await read(store, "w4")).toMatchObject([{ from: "ana", task: { next: "take" } }]);
});

test("the asker hears once of a notice and of a removed owner, and a room's task is open again", async () => {
  await using world = await startWorld(false);
  const { store } = world;
  for (const me of [bob, cy]) await store.join(me, ["dev"]);
  const [own, shared] = [await ask(store, "bob", "own"), await ask(store, "dev", "shared")];
  await store.call(take, {}, cy);
  const notice = { key: "dead", text: "has stopped: cy died.", reopenFrom: "cy" };
  expect([await noticeTask(store, shared, notice), await noticeTask(store, shared, notice)]).toEqual([true, false]);
  expect(await bodies(store, "ana")).toEqual([
    `Task ${shared} ("shared") has stopped: cy died. It is open to dev again.`,
  ]);

  await store.call(take, {}, bob);
  await read(store, "cy");
  await store.remove("bob", { force: true });
  expect(await store.tasks()).toMatchObject([
    { id: own, state: "open", owner: null },
    { id: shared, state: "open", owner: null, to: "dev" },
  ]);
  expect(await bodies(store, "ana")).toEqual([
    expect.stringMatching(`bob was removed. Give it .* ${own} NAME`),
    expect.stringMatching("bob was removed. It is open to dev again"),
  ]);
  expect(await read(store, "cy")).toMatchObject([{ task: { id: shared, next: "take" } }]);
  expect(await failure(store.call(take, { id: own }, cy))).toMatchObject({ exitCode: 3 });
  await store.remove("dev", { force: true });
  expect(await bodies(store, "ana")).toEqual([expect.stringMatching(`${shared}.* dev was removed`)]);
  expect(await store.call(give, { id: own, to: "cy" }, ana)).toMatchObject({ owner: "cy" });
  expect((await store.task(shared)).history.map(({ kind }) => kind).join()).toBe(
    "add,take,notice,reopen,take,reopen,notice,notice",
  );
});

test("prune spares unclosed tasks, what they wait for, and unread results", async () => {
  await using world = await startWorld(false);
  const { store } = world;
  const [spent, needed, open, unread] = [
    await ask(store, "bob", "spent"),
    await ask(store, "bob", "needed"),
    await ask(store, "bob", "open"),
    await ask(store, "bob", "unread"),
  ];
  const blocked = await ask(store, "bob", "blocked", [needed, open]);
  for (const id of [spent, needed]) await store.call(close, { id, how: "done" }, bob);
  for (const name of ["ana", "bob"]) await read(store, name);
  await store.call(close, { id: unread, how: "done" }, bob);
  expect(await store.prune({ olderThanMs: 0 })).toMatchObject({ deleted: 2 });
  expect((await store.tasks({ all: true })).map(({ id }) => id)).toEqual([needed, open, unread, blocked]);
  expect((await store.show(open)).body).toBe("open");
});

test("agents that only pass tasks back and forth are held as a loop, also through Belay's notices", async () => {
  await using world = await startWorld(false, { hub: { max_hops: 4 } });
  const { store } = world;
  for (const me of [ana, bob]) await store.report(me, { host: "claude", state: "idle" });
  for (const answer of ["done", "notice"]) {
    const id = await ask(store, "bob", "again");
    await read(store, "bob");
    if (answer === "done") await store.call(close, { id, how: "done" }, bob);
    else await noticeTask(store, id, { key: "quiet", text: "is unanswered." });
    await read(store, "ana");
  }
  await ask(store, "bob", "again");
  expect(await world.bob.member()).toMatchObject({ unread: 1, waking: 0 });
});
