import { expect, test } from "bun:test";
import { existsSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { watchdogLines } from "../../../src/pane/lines.ts";
import { FakeAgent, PaneTeam, screen } from "../../support/panes.ts";
import { killSupervisor, published, supervisorOf } from "../../support/sessions.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

const conversation = "0b1d6a5e-3f0c-4c57-9a39-6a8a3f1c2d4e";

/** With the default interval, which no test waits out, so that whatever happens was caused. */
async function started(host: string, text: string, ...flags: string[]) {
  const team = await new PaneTeam().useClock().withPerson();
  Object.assign(team.env, { PANE_CHECK_INTERVAL: "", STAND_IN: "ana", TZ: "UTC" });
  team.install(host);
  const agent = new FakeAgent(team, "ana", text);
  const { json, stderr } = await team.ok(["pane", "start", "ana", "--json", "--host", host, ...flags]);
  agent.pane = json[0].pane;
  const becomes = (state: string) => waitFor(state, () => published(team, "ana") === state);
  return { team, agent, stderr, becomes, [Symbol.asyncDispose]: () => team[Symbol.asyncDispose]() };
}

test("one supervisor serves every agent, keeps nothing of theirs, is replaced by a hook, and ends with the setup", async () => {
  await using team = await startTeam();
  await team.ok(["setup", "claude", "--mode", "turn"]);
  const agents = [1, 2, 3].map(() => new StandIn(team, "claude", { env: { API_KEY: "secret" } }));
  await Promise.all(agents.map((agent) => agent.fire("start")));
  const first = await supervisorOf(team);
  expect(readFileSync(`/proc/${first}/environ`, "utf8")).not.toContain("secret");
  await waitFor("it to leave the agent's folder", () => readlinkSync(`/proc/${first}/cwd`) === "/");
  await killSupervisor(team);
  await agents[0]?.prompt();
  expect(await supervisorOf(team)).not.toBe(first);
  await team.ok(["setup", "--remove"]);
  await waitFor("it to end", () => team.pids("supervise").length === 0);
});

test("mail is typed and a death is mended without waiting for a check, each once, and stop leaves nothing", async () => {
  await using world = await started("codex", screen("codex-idle"));
  const { team, agent, becomes } = world;
  await team.send("pat", "ana", "hello");
  await waitFor("the wake line", () => agent.keys.includes("\n"));
  await team.inbox("ana");
  await agent.kill();
  await waitFor("the restart", () => agent.starts.length > 1);
  await team.ok(["wait", "ana"]);
  await team.ok(["pane", "stop", "ana"]);
  await becomes("ended");
  await waitFor("every process to end", () => team.pids().length === 0);
  expect([agent.keys, agent.starts.length]).toEqual([`${watchdogLines.wake}\n`, 2]);
  expect(await team.inbox("pat")).toEqual([]);
});

test("a screen's prompt and its answer are published with no check, and looking changes nothing", async () => {
  await using world = await started("codex", screen("codex-permission"));
  const { team, agent, becomes } = world;
  await becomes("waiting");
  await agent.show(screen("codex-working-1"));
  await team.ok(["pane", "peek", "ana"]);
  await becomes("working");
  await agent.show(screen("codex-unauthorized"));
  await becomes("failed");
  await waitFor("the person to be told", async () => (await team.inbox("pat")).some((body) => body.includes("401")));
});

test("a limit's time is remembered after its banner has gone, and if the limit outlasts it, it is tried again", async () => {
  const banner = screen("codex-usage-limit").replace(
    "8:20 PM",
    new Date(Date.now() + 3_600_000).toISOString().slice(11, 16),
  );
  await using world = await started("codex", banner);
  const { team, agent, becomes } = world;
  const asked = () => agent.keys.split(`${watchdogLines.goOn}\n`).length - 1;
  await becomes("limited");
  await agent.show(screen("codex-idle"));
  expect(await team.result(agent)).toMatchObject({ status: "LIMITED", action: expect.not.stringMatching("continued") });
  team.skip("61m");
  await waitFor("it to be asked to go on", () => asked() === 1);
  await agent.show(banner);
  await team.skipUntil("the person to be told", "3s", async () =>
    (await team.inbox("pat")).some((body) => body.includes("still held up")),
  );
  expect(asked()).toBe(1);
  team.skip("6m");
  await waitFor("the second try", () => asked() === 2);
});

test("where no watchdog was asked for, it observes and tells, but neither types nor restarts", async () => {
  await using team = await new PaneTeam().withPerson();
  setUp(team, ["claude"]);
  const agent = await team.agent("claude", screen("claude-idle"), { name: "ana" });
  await agent.hook("SessionStart", conversation);
  await team.send("pat", "ana", "hello");
  await team.crash(agent);
  await waitFor(
    "the supervisor to finish",
    () => published(team, "ana") === "dead" && team.pids("supervise").length === 0,
  );
  expect(await team.inbox("pat")).toEqual([expect.stringContaining("DEAD: ana")]);
  expect([agent.keys, agent.starts.length]).toEqual(["", 1]);
});

test("start says that mail will not wake an agent whose checks are off, and how far --unattended reaches", async () => {
  const unchecked = ["--", "--dangerously-skip-permissions"];
  await using held = await started("claude", screen("claude-idle"), ...unchecked);
  expect(held.stderr).toContain("ana has its permission checks off, so mail will not wake it");
  await using woken = await started("claude", screen("claude-idle"), "--unattended", ...unchecked);
  expect(woken.stderr).toContain(`every claude agent in ${woken.team.project} whose permission checks are off`);
  expect(woken.stderr).not.toContain("will not wake");
});

test("the people of a hub that is reached over HTTP hear of a death", async () => {
  await using hub = await startTeam(["bob"]);
  await hub.scene(["hub", "join", "--as", "pat", "--human"]);
  await using team = await startTeam();
  const [{ token }] = await hub.json(["hub", "token", "bob"]);
  const server = hub.start(["hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  setUp(team, ["claude"]);
  const agent = new StandIn(team, "claude", { env: { BELAY_URL: server.json[0].url, BELAY_TOKEN: token } });
  await agent.prompt();
  // The supervisor takes the token from the running agent, and shows that it has by publishing what it sees.
  team.write(
    `${team.home}/.claude/sessions/${agent.process.pid}.json`,
    JSON.stringify({ sessionId: agent.id, status: "idle" }),
  );
  await waitFor("the supervisor's first report", () => published(hub, "bob") === "idle");
  await agent.kill();
  await waitFor("the news", async () => (await hub.inbox("pat")).some((body) => body.includes("DEAD: bob")));
  expect(await hub.member("bob")).toMatchObject({ state: "dead" });
});

test("it outlives settings that cannot be read, and still tells of a death", async () => {
  await using team = await startTeam();
  await team.scene(["hub", "join", "--as", "pat", "--human"]);
  setUp(team, ["claude"]);
  const agent = new StandIn(team, "claude");
  await agent.prompt();
  const pid = await supervisorOf(team);
  team.write(`${team.state}/projects.json`, '{"half');
  const status = JSON.stringify({ sessionId: agent.id, status: "idle" });
  team.write(`${team.home}/.claude/sessions/${agent.process.pid}.json`, status);
  await waitFor("its next look", () => published(team, "project-claude") === "idle");
  expect(await supervisorOf(team)).toBe(pid);
  await agent.kill();
  await waitFor("the news", async () => (await team.inbox("pat")).some((body) => body.includes("DEAD")));
  await waitFor("it to end", () => team.pids("supervise").length === 0);
});

test("after setup --remove no request, state or alert of its hooks is left, and looking starts no process", async () => {
  await using team = await startTeam();
  team.configure('[[alerts]]\nrun = ["true"]\nafter = "1h"\n');
  await team.ok(["setup", "claude", "--mode", "turn"]);
  const [asking, dead] = [new StandIn(team, "claude"), new StandIn(team, "claude")];
  await asking.prompt();
  await dead.prompt();
  await asking.fire("asking", { tool_name: "Bash", tool_input: { command: "make" } });
  await dead.kill();
  await waitFor("both needs", async () => (await team.json(["needs"])).length === 2);
  await team.ok(["setup", "--remove"]);
  await waitFor("it to end", () => team.pids("supervise").length === 0);
  // Any supervisor would make it anew.
  rmSync(`${team.state}/supervisor.lock`);
  expect(await team.json(["needs"])).toEqual([]);
  expect((await team.json(["status"])).map(({ state }) => state)).toEqual(["unknown", "dead"]);
  expect([team.pids("supervise"), existsSync(`${team.state}/supervisor.lock`)]).toEqual([[], false]);
  await asking.kill();
  expect(await team.json(["needs"])).toEqual([]);
});
