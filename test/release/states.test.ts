/** States that the release does not know, on its store and through its server. */
import { expect, test } from "bun:test";
import { connectHub } from "../../src/serve/client/connect.ts";
import { Nats } from "../support/linked.ts";
import { startWith } from "./team.ts";

test.each(["released", "today"] as const)("failed and unknown are reported through the %s server", async (server) => {
  await using team = await startWith(server);
  const hub = team[server];
  await hub.join("far");
  const [{ url }] = (await hub.up(["hub", "serve", "--port", "0"])).json;
  const env = { BELAY_HOME: `${team.root}/far`, BELAY_URL: url, BELAY_TOKEN: await hub.token("far") };
  const remote = await connectHub(url, env.BELAY_TOKEN);
  const report = (state: "failed" | "unknown") =>
    remote.report({ name: "far" }, { host: "claude", state, reason: "why" });

  await report("failed");
  for (const belay of [team.today, team.today.with(env)]) await belay.sees("far", { state: "failed", reason: "why" });
  for (const belay of [team.released, team.released.with(env)]) {
    await belay.sees("far", { activity: { state: "waiting", reason: "failed: why" } });
  }
  expect((await team.today.with(env).run(["send", "far", "hello"])).code).toBe(0);
  expect(await team.today.with(env).json(["wait", "far", "--until", "failed"])).toMatchObject([{ unread: 1 }]);

  await report("unknown");
  for (const belay of [team.today, team.today.with(env)]) await belay.sees("far", { state: "unknown", activity: null });
  await team.released.with(env).sees("far", { activity: server === "today" ? null : { state: "idle" } });

  expect(await remote.tellPeople("far is stuck")).toEqual(["pat"]);
  expect(await team.released.json(["inbox", "--as", "pat"])).toMatchObject([{ from: "far", body: "far is stuck" }]);
});

test("a linked machine of the release gets failed as waiting and unknown as nothing, and today's gets both", async () => {
  await using team = await startWith("today");
  const nats = await Nats.start(team);
  const old = team.released.with({ BELAY_HOME: `${team.root}/old` });
  const fresh = team.today.with({ BELAY_HOME: `${team.root}/fresh` });
  for (const [machine, belay] of Object.entries({ desk: team.today, old, fresh })) {
    await belay.up(["hub", "link", nats.url, "--machine", machine]);
  }
  await team.today.join("far");
  const [{ url }] = (await team.today.up(["hub", "serve", "--port", "0"])).json;
  const remote = await connectHub(url, await team.today.token("far"));
  for (const [state, activity] of [
    ["failed", { state: "waiting", reason: "failed: why" }],
    ["unknown", null],
  ] as const) {
    await remote.report({ name: "far" }, { host: "claude", state, reason: "why" });
    await fresh.sees("far", { state, activity });
    await old.sees("far", { activity, machine: "desk" });
  }
  const findings = (await old.run(["doctor", "--json"])).json.filter(({ check }) => check === "link");
  expect(new Set(findings.map(({ status }) => status))).toEqual(new Set(["ok"]));
});

test.each([
  ["released", "today"],
  ["today", "released"],
] as const)("a send by %s reaches a watcher of %s that is already waiting", async (sender, reader) => {
  await using team = await startWith("released");
  await team.released.join("bob");
  await team[sender].send("pat", "bob", "first");
  const watcher = await team[reader].up(["watch", "--as", "bob", "--owner", "none", "--count", "2"]);
  await team.released.sees("bob", { unread: 0 });
  await team[sender].send("pat", "bob", "second");
  expect((await watcher.done).json).toMatchObject([{ body: "first" }, { body: "second" }]);
});
