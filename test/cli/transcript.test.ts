import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { unshare } from "../support/container.ts";
import { expectError } from "../support/expect.ts";
import { StandIn, setUp } from "../support/stand-in.ts";
import { startTeam, type Team } from "../support/team.ts";
import { claude, jsonLines, tokens, writeSample } from "../support/transcripts.ts";

async function startBob(team: Team): Promise<StandIn> {
  setUp(team, ["claude"]);
  const bob = new StandIn(team, "claude", { env: { BELAY_AS: "bob" } });
  await bob.fire("start");
  writeSample("claude", bob.transcript, bob.id);
  return bob;
}

test("a transcript is followed into a new conversation, and read after the agent's end", async () => {
  await using team = await startTeam(["ana"]);
  const bob = await startBob(team);
  const following = team.start(["transcript", "BOB", "--follow", "--limit", "1", "--json"]);
  await following.waitForLines(1);
  appendFileSync(
    bob.transcript,
    jsonLines([claude.user("<system-reminder"), claude.user("a </system-reminder>\x1b[2J")]),
  );
  await following.waitForLines(3);
  const cleared = new StandIn(team, "claude", { within: bob });
  await cleared.fire("start");
  appendFileSync(cleared.transcript, jsonLines([claude.user("<command-name>/clear</command-name>")]));
  await following.waitForLines(4);
  expect(following.json.map(({ text }) => text)).toEqual([
    "Second.",
    "<system-reminder",
    "a </system-reminder>\x1b[2J",
    "/clear",
  ]);
  expect(following.stdout).not.toContain("</system-reminder>");

  await bob.kill();
  expect((await team.ok(["transcript", "bob"])).stdout).toMatch(/^user {2}Jan 0\d \d\d:\d\d\n {2}\/clear\n$/);
  expect(await team.ok(["transcript", "bob", "--search", "absent"])).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("nothing"),
  });
  rmSync(cleared.transcript);
  expectError(await team.belay(["transcript", "bob"]), 1, "missing", cleared.transcript);
  expectError(await team.belay(["transcript", "bobb"]), 2, 'did you mean "bob"');
  expectError(await team.belay(["transcript", "ana"]), 2, "has no transcript", "belay hub log ana");
  expectError(await team.belay(["transcript", "bob", "--limit", "100001"]), 2, "at most 100000");
  const hub = await LocalHub.open(team.state);
  await hub.report({ name: "ana" }, { host: "codex", state: "idle" }).finally(() => hub.close());
  expectError(await team.belay(["transcript", "ana"]), 3, "another machine");
});

test("status has the tool under way and a running sum of tokens, which only operators get from afar", async () => {
  await using team = await startTeam(["ana"]);
  const bob = await startBob(team);
  await bob.hook("PreToolUse", { tool_name: "Bash", tool_input: { command: "make secret" } });
  expect(await team.json(["status"])).toMatchObject([{ tool: "Bash: make secret", tokens }]);
  expect((await team.ok(["status"])).stdout).toContain("Bash: make secret");
  // What was counted is not read again, so blanking it changes nothing. The last response has grown by one token.
  writeFileSync(bob.transcript, readFileSync(bob.transcript).fill("\n"));
  appendFileSync(
    bob.transcript,
    jsonLines([claude.assistant("two", "More.", 8), claude.assistant("three", "A secret.")]),
  );
  expect((await team.ok(["status", "bob"])).stdout).toMatch(
    /Tool +Bash: make secret\n.*Tokens +300 in \(180 cached\), 22 out/s,
  );

  const bind = (folder: string, mode: string) =>
    `mount --bind ${folder} ${folder}; mount -o remount,bind,${mode} ${folder}`;
  const sandbox = `${bind(team.state, "ro")}; ${bind(`${team.state}/mail`, "rw")}; belay transcript bob`;
  expectError(await team.spawn([...unshare, "bash", "-ec", sandbox]).done, 3, "outside the sandbox");

  const server = team.start(["hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  const afar = async (...flags: string[]) => {
    const [{ token }] = await team.json(["hub", "token", "ana", ...flags]);
    return { env: { BELAY_URL: server.json[0].url, BELAY_TOKEN: token, BELAY_HOME: `${team.root}/far` } };
  };
  const member = await afar();
  expectError(await team.belay(["transcript", "bob"], member), 3, "operator");
  expect(await team.json(["status"], member)).toMatchObject([{ state: "working", tool: null, tokens: null }]);
  const following = team.start(
    ["transcript", "bob", "--follow", "--search", "secret", "--json"],
    await afar("--operator"),
  );
  await following.waitForLines(1);
  appendFileSync(bob.transcript, jsonLines([claude.user("no match"), claude.user("one more secret")]));
  await following.waitForLines(2);
  expect(following.json.map(({ text }) => text)).toEqual(["A secret.", "one more secret"]);
});

test("a host's store is found by its agent's environment, and left as it was [Deno too]", async () => {
  await using team = await startTeam();
  setUp(team, ["opencode"]);
  const agent = new StandIn(team, "opencode", { env: { BELAY_AS: "bob", XDG_DATA_HOME: `${team.root}/data` } });
  const store = `${team.root}/data/opencode/opencode.db`;
  await agent.prompt();
  writeSample("opencode", store, agent.id);
  const before = readFileSync(store);
  expect(await team.json(["transcript", "bob", "--limit", "1"])).toMatchObject([{ role: "agent", text: "Second." }]);
  expect(await team.json(["status"])).toMatchObject([{ tokens }]);
  expect(readFileSync(store)).toEqual(before);
  writeFileSync(store, "not a store".repeat(100));
  expectError(await team.belay(["transcript", "bob"]), 1, `cannot read the transcript ${store}`);
  expect(await team.json(["status"])).toMatchObject([{ tokens: null }]);
});
