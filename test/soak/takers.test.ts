/** Fifty processes race for tasks, on every way to the hub. */
import { expect, test } from "bun:test";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { Tokens } from "../../src/serve/tokens.ts";
import { Served } from "../cli/serve/served.ts";
import { inStore } from "../link/stores.ts";
import { linkPair, Nats } from "../support/linked.ts";
import type { StartOptions } from "../support/running.ts";
import { startTeam, type Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

const takers = Array.from({ length: 50 }, (_, index) => `t${index}`);

const enrol = (state: string) =>
  inStore(state, async (hub) => {
    for (const name of takers) await hub.join({ name }, ["dev"]);
  });

/** First for one task by its id, and then for the oldest of ten. `homes` are the stores that must agree. */
async function race(team: Team, homes: string[], optionsOf: (name: string, index: number) => StartOptions) {
  const owners = async (home: string) =>
    (await inStore(home, (hub) => hub.tasks())).map(({ id, owner }) => `${id} ${owner}`);
  const add = async (count: number) => {
    const args = ["task", "add", "dev", "work", "--as", "ana"];
    const ids: string[] = [];
    while (ids.length < count) ids.push((await team.scene(args, { env: { BELAY_HOME: homes[0] } }))[0].id);
    for (const home of homes)
      await waitFor("the tasks", async () => (await owners(home)).includes(`${ids.at(-1)} null`));
    return ids;
  };
  const takeAll = (...id: string[]) =>
    Promise.all(
      takers.map((name, index) => team.belay(["task", "take", ...id, "--as", name, "--json"], optionsOf(name, index))),
    );

  const one = await add(1);
  const byId = await takeAll(...one);
  expect(byId.map(({ code }) => code).sort()).toEqual([0, ...Array(49).fill(3)]);
  const winner = byId.flatMap(({ json }) => json)[0].owner;
  expect(byId.filter(({ stderr }) => stderr.includes(`is ${winner}'s`))).toHaveLength(49);

  const ten = await add(10);
  const oldest = await takeAll();
  expect(oldest.filter(({ code }) => code !== 0).map(({ stderr }) => stderr)).toEqual([]);
  const told = [byId, oldest].flatMap((runs) =>
    runs.flatMap(({ json }, index) => json.map(({ id }) => `${id} ${takers[index]}`)),
  );
  expect(told.map((line) => line.split(" ")[0]).sort()).toEqual([...one, ...ten].sort());
  for (const home of homes) {
    await waitFor("the owners", async () => Bun.deepEquals((await owners(home)).sort(), told.sort()));
  }
}

test("on one machine and over HTTP, each task has exactly one taker", async () => {
  await using team = await new Served().enrol();
  await enrol(team.state);
  const hub = await LocalHub.open(team.state);
  const tokens = await Tokens.open(hub, team.state);
  for (const name of takers) team.tokens[name] = (await tokens.make(name)).token;
  tokens.close();
  await hub.close();
  await team.serve("--port", "0");
  await race(team, [team.state], (name, index) => (index % 2 ? team.far(name) : {}));
});

test("across linked machines, each task has exactly one taker", async () => {
  await using team = await startTeam();
  const [desk, laptop] = await linkPair(team, await Nats.start(team));
  await enrol(desk.state);
  await laptop.sees("t49", { rooms: ["dev"] });
  await race(team, [desk.state, laptop.state], (_, index) => (index % 2 ? desk : laptop).options());
});
