import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "shlex";
import { PaneTeam, screen } from "../../support/panes.ts";
import { isRunning } from "../../support/running.ts";
import { setUp } from "../../support/stand-in.ts";
import { waitFor } from "../../support/wait.ts";

const [idle, working] = [screen("claude-idle"), screen("claude-working-1")];

test("a loop with a still screen is not stuck while its log grows or its run has a tool call open", async () => {
  await using team = new PaneTeam();
  setUp(team, ["claude"]);
  const sent = (to: string) => team.agent("claude-loop", "", { wrap: (line) => `exec ${line} > ${to}` });
  const [logging, hidden] = [await sent("log"), await sent("/dev/null")];
  const calling = await team.agent("claude-loop", "round one");
  const input = JSON.stringify({ session_id: "run", cwd: team.project, tool_name: "Bash" });
  const hook = `${join(["echo", input])} | belay hook claude PreToolUse > /dev/null`;
  team.write(`${team.bin}/claude`, `#!/bin/sh\n${hook}\ntouch called\nsleep 600\n`, 0o755);
  await calling.run("claude -p &");
  await waitFor("the tool call", () => existsSync(`${team.project}/called`));
  for (let round = 0; round < 3; round++) await logging.run("echo more").then(() => team.check());
  expect([logging, hidden, calling].map(({ starts }) => starts.length)).toEqual([1, 1, 1]);
  expect(await team.result(logging, 2)).toMatchObject({ action: "restarted" });
});

test("a person's editor, command or long draft keeps an agent alive, and so does a prompt that the config left out", async () => {
  await using team = new PaneTeam();
  team.configure('[[pane.agents]]\nprogram = "aider"\nidle = "^> $"\n[[pane.agents]]\nprogram = "goose"');
  setUp(team, ["claude"]);
  const editing = await team.agent("aider", "a commit message");
  await editing.run("(exec -a vim sleep 600) &");
  const drafting = await team.agent("aider", `> ${"a long thought ".repeat(20)}`);
  const resting = await team.agent("goose", "done\n>");
  const commanding = await team.agent("claude", working);
  await commanding.hook("SessionStart", "one");
  await commanding.run("sh -c 'sleep 600; true' &");
  const results = await team.check(4);
  const agents = [editing, drafting, resting, commanding];
  expect(agents.map(({ pane }) => results[pane].status)).toEqual(["STUCK", "STALE", "IDLE", "STALE"]);
  expect(agents.map(({ starts }) => starts.length)).toEqual([1, 1, 1, 1]);
});

test("an agent that moves again between the verdict and the restart is not restarted", async () => {
  await using team = new PaneTeam();
  team.env.STUCK_CYCLES = "1";
  const slow = await team.agent("claude", working);
  await team.check();
  // The check's second look is held up.
  const hold = "mkdir looked || { mkdir holding && until test -e go; do sleep 0.05; done; }";
  team.wrapTmux(`[[ $* = *list-panes* ]] && { ${hold}; } 2> /dev/null\nexec "$tmux" "$@"`);
  const { pid } = slow;
  const checking = team.result(slow);
  await waitFor("the second look", () => existsSync(`${team.project}/holding`));
  await slow.show(idle);
  team.write(`${team.project}/go`, "");
  expect([await checking, isRunning(pid)]).toMatchObject([{ status: "STUCK", restarts: 0 }, true]);
});

test("a shell that was closed, and a wrapper that failed after a clean quit, bring no agent back", async () => {
  await using team = new PaneTeam();
  const shelled = await team.agent("claude", idle, { shell: true });
  const wrapped = await team.agent("claude", idle, { wrap: (line) => `${line}; exit 1` });
  await team.check();
  await team.crash(shelled);
  await team.check(1, "--dry-run");
  await team.tmux("send-keys", "-t", shelled.pane, "exit", "Enter");
  await team.tmux("set-option", "-p", "-t", wrapped.pane, "remain-on-exit", "on");
  await wrapped.run("printf '\\nResume this session with:\\n'; exit");
  await waitFor("both to end", async () => (await team.tmux("list-panes", "-a", "-F", "#{pane_dead}")) === "1\n1");
  await team.check(2);
  expect([shelled.starts.length, wrapped.starts.length]).toEqual([1, 1]);
});

test("what a person types at the shell while its agent is being ended is left as it is", async () => {
  await using team = new PaneTeam().useClock();
  team.env.STUCK_CYCLES = "1";
  const agent = await team.agent("claude", working, { shell: true });
  await agent.run(`trap 'exec sh -c "stty sane; clear; touch ending; until test -e go; do sleep 0.05; done"' TERM`);
  await team.check();
  const checking = team.start(["pane", "--json"]);
  await waitFor("the signal", () => existsSync(`${team.project}/ending`));
  const person = await team.attach();
  person.child.stdin?.write("git sta");
  await waitFor("the keys", async () => (await team.capture(agent.pane)).includes("git sta"));
  team.write(`${team.project}/go`, "");
  await waitFor("the shell", async () => (await team.capture(agent.pane)).endsWith("$ git sta"));
  await team.skipUntil("the watchdog to give up", "2s", () => checking.code !== undefined);
  expect((await checking.done).json[0]).toMatchObject({
    action: "restart-failed",
    reason: expect.stringContaining("using its shell"),
  });
  expect(await team.capture(agent.pane)).toEndWith("$ git sta");
});
