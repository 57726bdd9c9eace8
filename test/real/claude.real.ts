import { expect } from "bun:test";
import {
  belay,
  expectBurst,
  expectNoFailedHook,
  expectNoWatcherAfterKill,
  idle,
  join,
  listening,
  seen,
  sendAfterEscape,
  testLiveMode,
  testTurnMode,
} from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

const test = testWith("claude");

testTurnMode("claude");
testLiveMode("claude");

test("claude, live: a turn ended by Esc does not keep mail from waking it", async () => {
  await using team = new RealTeam(["claude"]);
  const agent = await join(team, "claude");
  const id = await sendAfterEscape(agent);
  await agent.waitForRequest("after-escape");
  await seen(agent, id);
});

test("claude, monitor: Bash is refused, and under Monitor a burst and a long body arrive", async () => {
  await using team = new RealTeam(["claude"]);
  const args = ["--permission-mode", "manual", "--allowedTools", "Monitor,Bash"];
  const agent = await join(team, "claude", ["--mode", "monitor"], { args });
  const command = `${belay(team)} watch --host claude`;
  agent.model.next(
    { shell: command },
    { tool: "ToolSearch", input: { query: "select:Monitor" } },
    { tool: "Monitor", input: { description: "belay inbox stream", command, timeout_ms: 600_000 } },
  );
  await agent.ask("start the stream");
  await agent.waitForRequest("would never read the mail");
  await listening(agent);
  await idle(agent);
  await expectBurst(agent);
  const { id } = await team.send("ana", "project-claude", "long ".repeat(1000));
  await agent.waitForRequest(`hub show ${id}`);
  await seen(agent, id);
  expectNoFailedHook(team);
  await expectNoWatcherAfterKill(agent);
});

test("claude, live: with its checks off it is woken only after setup --unattended", async () => {
  await using team = new RealTeam(["claude"]);
  const settings = JSON.stringify({ skipDangerousModePermissionPrompt: true });
  const options = { args: ["--dangerously-skip-permissions", "--settings", settings], env: { IS_SANDBOX: "1" } };
  const agent = await join(team, "claude", [], options);
  expect((await team.member("project-claude")).listening).toBe(false);
  await team.ok(["setup", "claude", "--unattended"]);
  await agent.ask("one more prompt");
  await Promise.all([listening(agent), idle(agent)]);
  // The watcher's parent is a hook, and must outlast a hook's timeout.
  await Bun.sleep(20_000);
  const { id } = await team.send("ana", "project-claude", "wake-up");
  await agent.waitForRequest("wake-up");
  await seen(agent, id);
  await expectNoWatcherAfterKill(agent);

  const next = await team.send("ana", "project-claude", "while-away");
  const fresh = await team.launch("claude", options);
  expect((await fresh.waitForRequest("while-away")).text).toContain("You are `project-claude`");
  await seen(fresh, next.id);
});
