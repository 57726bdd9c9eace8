/** The release has no tasks. It must go on working beside them, and show them as plain mail. */
import { expect, test } from "bun:test";
import { Nats } from "../support/linked.ts";
import { waitFor } from "../support/wait.ts";
import { type Belay, bodiesOf, startWith } from "./team.ts";

const add = async (belay: Belay, to: string, text: string, ...flags: string[]): Promise<string> =>
  (await belay.json(["task", "add", to, text, "--as", "pat", ...flags]))[0].id;

const isTaken = (belay: Belay, id: string) =>
  waitFor(`${id} to be taken`, async () => (await belay.json(["task", "show", id]))[0].state === "taken");

test("its watcher runs through the first task, whose delivery takes it, and its commands still open the store", async () => {
  await using team = await startWith("released");
  const { released, today } = team;
  await released.join("bob");
  const watcher = released.start(["watch", "--as", "bob", "--owner", "none", "--json"]);
  await released.sees("bob", { listening: true });
  await team.upgrade();
  const id = await add(today, "bob", "build it");
  await isTaken(today, id);
  await released.send("pat", "bob", "later");
  await watcher.waitForLines(2);
  expect(bodiesOf(watcher.json)).toEqual(["build it", "later"]);
  await today.json(["task", "done", id, "built", "--as", "bob"]);
  expect(await released.inbox("pat")).toEqual([`Task ${id} ("build it") is done: built`]);
});

test("on the link it gets tasks and their news as plain mail, and learns of them as tasks once it is upgraded", async () => {
  await using team = await startWith("today");
  const nats = await Nats.start(team);
  const desk = team.today;
  const [laptop, upgraded] = [team.released, team.today].map((belay) =>
    belay.with({ BELAY_HOME: `${team.root}/laptop` }),
  ) as [Belay, Belay];
  const link = (belay: Belay, machine: string) => belay.up(["hub", "link", nats.url, "--machine", machine]);
  await laptop.join("bob", "dev");
  await desk.join("ana");
  const links = [await link(desk, "desk"), await link(laptop, "laptop")];
  await desk.sees("bob", { rooms: ["dev"] });

  const first = await add(desk, "dev", "first");
  const [second, dropped] = [await add(desk, "bob", "second", "--after", first), await add(desk, "bob", "dropped")];
  await desk.json(["task", "take", first, "--as", "ana"]);
  await desk.json(["task", "done", first, "ok", "--as", "ana"]);
  await desk.json(["task", "cancel", dropped, "not now", "--as", "pat"]);
  await laptop.sees("bob", { unread: 4 });
  expect(await laptop.inbox("bob")).toEqual([
    "first",
    "dropped",
    `Task ${second}, asked by pat: second\n\nTask ${first} ("first") is done: ok`,
    `Task ${dropped} ("dropped") was cancelled: not now`,
  ]);
  await isTaken(desk, second);
  expect(links.map(({ stderr }) => stderr)).toEqual(["", ""]);

  const refused = await upgraded.run(["task", "add", "pat", "too soon", "--as", "bob"]);
  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining("start belay hub link again") });
  links[1]?.kill();
  await links[1]?.done;
  await link(upgraded, "laptop");
  await upgraded.sees("bob", { tasks: [second] });
  await isTaken(upgraded, second);
  await upgraded.json(["task", "done", second, "ok", "--as", "bob"]);
  await waitFor("the result", async () => (await desk.json(["task", "list"])).length === 0);
});
