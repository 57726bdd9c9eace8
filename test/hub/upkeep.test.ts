import { afterEach, expect, mock, spyOn, test } from "bun:test";
import type { LocalHub } from "../../src/hub/local/local-hub.ts";
import { enrol, joinAt } from "../../src/link/enrol.ts";
import { answerAsk, queueLength } from "../../src/link/outbox.ts";
import { linkRow, stampAt } from "../../src/link/state.ts";
import type { Database } from "../../src/store/database.ts";
import { contents } from "../link/stores.ts";
import { World } from "../link/world.ts";
import { openWithHistory, writeHistory } from "../support/history.ts";
import { Team } from "../support/team.ts";
import { numbered } from "../support/wait.ts";

afterEach(() => mock.restore());

/** Runs `job` on a machine so slow that a turn is one step, and cuts it off after `commits` commits, as a kill would. */
async function cutOff(db: Database, commits: number, job: () => Promise<unknown>): Promise<void> {
  let now = performance.now();
  let left = commits;
  const write = db.write.bind(db);
  spyOn(performance, "now").mockImplementation(() => (now += 100));
  spyOn(db, "write").mockImplementation((work, options) =>
    left-- > 0 ? write(work, options) : Promise.reject(new Error("cut off")),
  );
  const outcome = await job().catch((error) => error.message);
  mock.restore();
  expect(outcome).toBe("cut off");
}

const count = ({ db }: LocalHub, rows: string) => db.get<{ n: number }>(`SELECT count(*) AS n FROM ${rows}`)?.n;

test("indexing keeps what it has done, and the next search finds everything once", async () => {
  await using team = new Team();
  await using hub = await openWithHistory(team.state, 2_500);
  const search = () => Array.fromAsync(hub.log({ search: "message" }));
  await cutOff(hub.db, 2, search);
  expect(hub.db.get("SELECT seq FROM indexed")).toEqual({ seq: 2_000 });
  expect(await search()).toHaveLength(2_500);
});

test("pruning can stop after any message, and spares one that is requeued meanwhile", async () => {
  await using team = new Team();
  await using hub = await openWithHistory(team.state, 6);
  const ids = (await Array.fromAsync(hub.log({ search: "message" }))).map(({ id }) => id);
  await hub.ack({ name: "bob" }, ids);
  await cutOff(hub.db, 3, () => hub.prune({ olderThanMs: 0 }));
  expect(count(hub, "messages")).toBe(4);
  const write = hub.db.write.bind(hub.db);
  const spy = spyOn(hub.db, "write").mockImplementationOnce(write);
  spy.mockImplementationOnce(async (work, options) => {
    await write(() => hub.db.run("UPDATE receipts SET state = 0 WHERE seq = 5"));
    return write(work, options);
  });
  expect(await hub.prune({ olderThanMs: 0 })).toMatchObject({ deleted: 3 });
  expect((await Array.fromAsync(hub.log({ search: "message" }))).map(({ body }) => body)).toEqual(["message 5"]);
});

test("a name with much mail goes with the last of it, on every machine", async () => {
  await using world = new World();
  const [here, there] = [await world.add(), await world.add()];
  for (const name of ["ana", "bob"]) await here.join({ name }, []);
  await writeHistory(here, 1_200);
  await world.settle();
  await expect(here.remove("bob", { force: false })).rejects.toThrow("1200 pending messages");
  await cutOff(here.db, 1, () => here.remove("bob", { force: true }));
  expect((await here.who()).find(({ name }) => name === "bob")?.unread).toBe(200);
  expect(await here.remove("bob", { force: true })).toEqual({ name: "bob", kind: "member", dropped: 200 });
  await world.settle();
  expect((await there.who()).map(({ name }) => name)).toEqual(["ana"]);
  expect(count(there, "receipts")).toBe(0);
});

test("enrolment goes on after a kill, and what changes in between wins", async () => {
  await using world = new World();
  const there = await world.add();
  const here = await world.add(async (hub) => {
    for (const name of ["ana", "bob", "cy"]) await hub.join({ name, human: name === "cy" }, ["dev", "ops"]);
    const stopLink = () => hub.db.write(() => hub.db.run("UPDATE link SET holder = NULL"));
    await cutOff(hub.db, 3, () => enrol(hub, "team", "here"));
    expect(queueLength(hub.db)).toBe(2);
    await hub.leave({ name: "bob" }, ["ops"]);
    await stopLink();
    await enrol(hub, "team", "here");
    await cutOff(hub.db, 4, () => joinAt(hub.db, 0));
    expect(linkRow(hub.db).joined).toBeNull();
    await hub.leave({ name: "ana" }, ["dev"]);
    await stopLink();
  });
  expect(count(here, `link_facts WHERE stamp / ${stampAt(1)} != 1`)).toBe(0);
  await world.settle();
  expect(contents(there.db).memberships).toEqual(["dev bob ", "dev cy ", "ops ana ", "ops cy "]);
  expect(contents(there.db)).toEqual(contents(here.db));
});

test("catching up keeps its place after each turn", async () => {
  await using world = new World();
  const [here, there] = [await world.add(), await world.add()];
  for (const body of numbered(5)) {
    await here.send({ name: "ana" }, { to: "ana", body });
    await world.push(here);
  }
  await cutOff(there.db, 2, () => world.pull(there));
  expect([linkRow(there.db).cursor, count(there, "messages")]).toEqual([2, 2]);
  await world.pull(there);
  expect(contents(there.db)).toEqual(contents(here.db));
});

test("an answer to a machine that missed changes stays owed until all of it is queued", async () => {
  await using world = new World();
  const hub = await world.add();
  for (const name of ["ana", "bob"]) await hub.join({ name }, []);
  await writeHistory(hub, 4);
  await world.settle();
  await cutOff(hub.db, 4, () => answerAsk(hub.db));
  expect([linkRow(hub.db).asked > 0, queueLength(hub.db)]).toEqual([true, 3]);
  await answerAsk(hub.db);
  expect([linkRow(hub.db).asked, queueLength(hub.db)]).toEqual([0, 3 + 6]);
});

test("a post that is all mentions asks the store no more than a short one, and reaches the same people", async () => {
  await using team = new Team();
  await using hub = await openWithHistory(team.state, 0);
  for (const name of ["ana", "bob", "cy", "cy.", "dee"]) {
    await hub.join({ name }, ["dev"]);
    await hub.notify({ name }, "mentions");
  }
  const crowd = numbered(12_000).map((n) => `@x${n}`.padEnd(81, "."));
  const get = spyOn(hub.db, "get");
  for (const others of [[], crowd]) {
    const { receipts } = await hub.send({ name: "ana" }, { to: "dev", body: `${others.join(" ")} @BOB, @cy.. x@dee` });
    expect(receipts.map(({ name }) => name)).toEqual(["bob", "cy."]);
  }
  expect(get.mock.calls.length).toBeLessThan(50);
});
