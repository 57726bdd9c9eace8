import { expect, test } from "bun:test";
import type { AgentState } from "../../src/hub/hub.ts";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { expectError } from "../support/expect.ts";
import { Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

/** A team whose agents are only what the mail store says of them, as a sandbox or a token sees it. */
async function published(states: Record<string, AgentState>, overHttp = false) {
  const team = new Team().useClock();
  const hub = await LocalHub.open(team.state);
  const report = (name: string, state: AgentState, reason?: string) =>
    hub.report({ name }, { host: "claude", state, reason });
  await hub.join({ name: "pat", human: true }, []);
  for (const [name, state] of Object.entries(states)) {
    await hub.join({ name }, ["dev"]);
    await report(name, state);
  }
  if (overHttp) {
    const [{ token }] = await team.json(["hub", "token", "pat"]);
    const server = team.start(["hub", "serve", "--port", "0", "--json"]);
    await server.waitForLines(1);
    Object.assign(team.env, { BELAY_URL: server.json[0].url, BELAY_TOKEN: token, BELAY_HOME: `${team.root}/far` });
  }
  const send = (to: string) => hub.send({ name: "pat" }, { to, body: "hello" });
  return { team, hub, report, send, [Symbol.asyncDispose]: () => hub.close().then(() => team[Symbol.asyncDispose]()) };
}

const ways = [
  ["on the store", false],
  ["over HTTP", true],
] as const;

test("with no team, status says how to begin, but not to a script", async () => {
  await using team = new Team();
  expect((await team.ok(["status"])).stdout).toContain("belay pane start");
  expect((await team.ok(["status", "--line"])).stdout).toBe("no agents\n");
  expect(await team.ok(["status", "--json"])).toMatchObject({ stdout: "", stderr: "" });
});

test.each(ways)("status lists those in trouble first, and follows each change and lapse, %s", async (_, overHttp) => {
  await using world = await published({ ana: "idle", bob: "failed" }, overHttp);
  const { team, report } = world;
  expect((await team.ok(["status", "--line"])).stdout).toBe("bob failed, 1 idle\n");
  expect((await team.ok(["status", "BOB"])).stdout).toStartWith("bob: failed for ");
  expectError(await team.belay(["status", "bobb"]), 2, 'did you mean "bob"');
  const following = team.start(["status", "--follow", "--json"]);
  await following.waitForLines(2);
  await report("bob", "failed");
  await report("ana", "working");
  await following.waitForLines(3);
  await report("bob", "ended");
  await following.waitForLines(4);
  team.skip("61s");
  await following.waitForLines(5);
  const seen = following.json.map(({ name, state }) => `${name} ${state}`);
  expect(seen).toEqual(["bob failed", "ana idle", "ana working", "bob ended", "ana unknown"]);
  expect(following.json[0]).toMatchObject({ host: "claude", dir: null, tasks: [], waitsFor: [], tokens: null });
});

test("a follower ends with its reader", async () => {
  await using world = await published({ ana: "idle" });
  expect((await world.team.shell("belay status --follow --line | head -1")).stdout).toBe("1 idle\n");
});

test.each(ways)("wait lasts from a send to the end of the turn that it starts, %s", async (_, overHttp) => {
  await using world = await published({ ana: "idle", bob: "idle" }, overHttp);
  const { team, hub, report, send } = world;
  const ana = { name: "ana" };
  const now = () => team.belay(["wait", "ana", "bob", "--timeout", "0"]);
  const { id } = await send("ana");
  const waiting = team.start(["wait", "ana", "bob", "--json"]);
  expectError(await now(), 4, "ana is idle, with 1 message waiting");
  const reader = await hub.read(ana);
  await reader.take(1);
  await reader.offer([{ id, marker: "m", session: "s", via: "wake" }]);
  await reader.settle([id]);
  expectError(await now(), 4, "ana is idle, with 1 message waiting");
  await report("ana", "working");
  await hub.confirm(ana, ["m"]);
  expectError(await now(), 4, "ana is working");
  expect(waiting.stdout).toBe("");
  await report("ana", "idle");
  expect(await waiting.done).toMatchObject({
    code: 0,
    json: [{ name: "ana", state: "idle", unread: 0 }, { name: "bob" }],
  });
});

test("wait fails for an agent that is gone unless it waits for that, and refuses what it cannot wait for", async () => {
  await using world = await published({ ana: "working", bob: "ended" });
  const { team, report } = world;
  const waiting = team.start(["wait", "ana"]);
  expect((await team.ok(["wait", "ana", "bob", "--until", "Working, ended"])).stdout).toBe("ana working\nbob ended\n");
  expectError(await team.belay(["wait", "ana", "bob"]), 1, "bob has ended");
  expectError(await team.belay(["wait", "pat"]), 2, "is a person");
  expectError(await team.belay(["wait", "ana", "--until", "done"]), 2, "working, idle");
  await report("ana", "dead");
  expectError(await waiting.done, 1, "ana is dead");
});

test.each(ways)("send warns of recipients that cannot read, and --wait of each change, %s", async (_, overHttp) => {
  await using world = await published({ ana: "idle", bob: "dead", cy: "limited", di: "failed" }, overHttp);
  const { team, report } = world;
  const stderr = async (to: string) => (await team.ok(["send", to, "hello", "--as", "pat"])).stderr;
  expect(await stderr("ana")).toBe("");
  expect(await stderr("dev")).toMatch(/^belay: warning: bob is dead, cy is limited, di has failed, [^\n]*\n$/);
  await report("ana", "waiting", "approval");
  const asking = team.start(["send", "ana", "well?", "--as", "pat", "--wait", "1h"]);
  const says = (text: string) => waitFor(text, () => asking.stderr.includes(text));
  await says("ana is waiting for a person (approval)");
  await report("ana", "working");
  await says("ana is no longer waiting");
  await report("ana", "dead");
  await says("ana is dead");
  expect(asking.stderr.trimEnd().split("\n")).toHaveLength(4);
});
