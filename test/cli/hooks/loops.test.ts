import { expect, test } from "bun:test";
import { bodies, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";

async function agents(team: Team, names: string[]): Promise<StandIn[]> {
  team.configure("[hub]\nmax_hops = 4\n");
  await team.ok(["hub", "join", "--as", "ana", "--human"]);
  setUp(team, ["claude"]);
  return Promise.all(names.map((BELAY_AS) => new StandIn(team, "claude", { env: { BELAY_AS } }).warm()));
}

/** Each takes its mail as its turn would end, and passes it on. Gives how many did. */
async function passOn(ring: StandIn[], names: string[], steps: number, work?: string): Promise<number> {
  for (let step = 0; step < steps; step++) {
    const agent = ring[step % ring.length] as StandIn;
    if (bodies(await agent.fire("stop")).length === 0) return step;
    if (work) await agent.toolEnd(work);
    const command = `belay send ${names[(step + 1) % ring.length]} 'over; to you'`;
    await agent.run(command);
    await agent.toolEnd(command);
  }
  return steps;
}

test("a ring that only forwards is stopped, its mail is kept, and a person is told once and can free it", async () => {
  await using team = await startTeam();
  const names = ["a", "b", "c"];
  const ring = await agents(team, names);
  await team.send("ana", "a", "go");
  expect(await passOn(ring, names, 9)).toBe(5);
  expect(await team.inbox("ana")).toEqual([expect.stringContaining("Possible loop")]);
  const held = ring[2] as StandIn;
  expect(await held.prompt("Belay watchdog: you have unread mail.")).toBe("");
  expect(await held.toolEnd("belay hub who")).toBe("");
  expect(await team.member("c")).toMatchObject({ unread: 1 });

  expect(bodies(await held.prompt("carry on"))).toEqual(["over; to you"]);
  await held.run("belay send a again");
  expect(await passOn(ring, names, 2)).toBe(2);
  expect(await team.inbox("ana")).toEqual([]);
});

test("two agents that work and report to each other are never held up", async () => {
  await using team = await startTeam();
  const pair = await agents(team, ["a", "b"]);
  await team.send("ana", "a", "go");
  expect(await passOn(pair, ["a", "b"], 8, "npm test")).toBe(8);
  expect(await team.inbox("ana")).toEqual([]);
});
