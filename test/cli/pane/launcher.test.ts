import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "shlex";
import { type AgentOptions, PaneTeam, screen } from "../../support/panes.ts";
import { isRunning } from "../../support/running.ts";
import { setUp } from "../../support/stand-in.ts";
import { waitFor } from "../../support/wait.ts";

/** An agent under a launcher of its own name, as npm installs Codex and Gemini. A check has seen it. */
async function launched(team: PaneTeam, options: AgentOptions = {}) {
  // At SIGUSR1 it loses its command line, as a process does for a moment when it dies.
  const script = `#!/bin/bash\ntrap 'exec sleep 600' USR1\n${team.bin}/claude "$@" <&0 &\nwait $!\n`;
  const launcher = team.write(`${team.root}/npm/claude`, script, 0o755);
  const wrap = (line: string) => (options.wrap ?? String)(line.replace(/claude$/, launcher));
  const agent = await team.agent("claude", screen("claude-idle"), { ...options, wrap });
  if (!options.shell) await team.tmux("set-option", "-p", "-t", agent.pane, "remain-on-exit", "on");
  await team.check();
  const inner = agent.pid;
  return { agent, inner, outer: Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${inner}/status`, "utf8"))?.[1]) };
}

test("a program that outlives its launcher and draws over the shell is ended, and started again", async () => {
  await using team = new PaneTeam();
  const { agent, inner, outer } = await launched(team, { shell: true });
  // It must not read a terminal that the shell has taken back.
  await agent.run("exec < <(sleep 600)");
  process.kill(outer, "SIGKILL");
  await waitFor("the shell", async () => (await team.capture(agent.pane)).includes("Killed"));
  await agent.show(screen("claude-working-1"));
  expect(await team.result(agent)).toMatchObject({ action: "restarted", reason: expect.stringContaining("launcher") });
  expect([isRunning(inner), agent.starts.length]).toEqual([false, 2]);
});

test("a check in the very moment of the launcher's death does not hide that death from the next", async () => {
  await using team = new PaneTeam();
  const { agent, inner, outer } = await launched(team, { shell: true });
  await agent.run("exec < <(sleep 600)");
  process.kill(outer, "SIGUSR1");
  await waitFor("its command line to go", () => readFileSync(`/proc/${outer}/cmdline`, "utf8").startsWith("sleep"));
  expect(await team.result(agent)).toMatchObject({ status: "IDLE" });
  process.kill(outer, "SIGKILL");
  await waitFor("the shell", async () => (await team.capture(agent.pane)).includes("Killed"));
  expect([(await team.result(agent)).action, isRunning(inner)]).toEqual(["restarted", false]);
});

test.each([
  ["is the pane's own process", (line: string) => `exec ${line}`],
  ["is under a wrapper", (line: string) => `${line}; exit $?`],
])("a killed launcher that %s is a crash, though its program reports an end at the hangup", async (_, wrap) => {
  await using team = new PaneTeam();
  setUp(team, ["claude"]);
  const { agent, inner, outer } = await launched(team, { wrap });
  await agent.hook("SessionStart", "one");
  const input = JSON.stringify({ session_id: "one", cwd: team.project });
  await agent.run(join(["trap", `${join(["echo", input])} | belay hook claude SessionEnd; exit`, "HUP"]));
  process.kill(outer, "SIGKILL");
  await waitFor("its end", () => !isRunning(inner));
  expect(await team.result(agent)).toMatchObject({ action: "restarted" });
});

test("a quit under a launcher is still a quit", async () => {
  await using team = new PaneTeam();
  setUp(team, ["claude"]);
  const { agent } = await launched(team);
  await agent.hook("SessionStart", "one");
  await agent.hook("SessionEnd", "one");
  await agent.run("exit 1");
  await waitFor("its end", async () => (await team.format(agent.pane, "#{pane_dead}")) === "1");
  expect(await team.result(agent)).toMatchObject({ status: "OK", reason: "it quit" });
});
