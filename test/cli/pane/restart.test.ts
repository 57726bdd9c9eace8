import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { quote } from "shlex";
import { freshStartPrompt, watchdogLines } from "../../../src/pane/lines.ts";
import { PaneTeam, screen } from "../../support/panes.ts";
import { isRunning } from "../../support/running.ts";
import { setUp } from "../../support/stand-in.ts";
import { waitFor } from "../../support/wait.ts";

const conversation = "11111111-2222-4333-8444-555555555555";
const working = screen("claude-working-1");
const resumed = ["--resume", conversation, "--", watchdogLines.restarted];

test("a stuck agent in the last pane comes back in place, with its folder, environment, flags and conversation [Deno too]", async () => {
  await using team = new PaneTeam();
  const folder = `${team.project}/it's #(here);`;
  team.write(`${folder}/file`, "");
  const args = ["--model", "a b;", "--verbose", "the first prompt", "--session-id", conversation];
  const wrap = (line: string) => `cd ${quote(folder)} && exec ${line}`;
  const agent = await team.agent("claude", working, { args, name: "ana", wrap });
  const { pid } = agent;
  expect(await team.result(agent, 2)).toMatchObject({ status: "STALE", action: null });
  expect(await team.result(agent)).toMatchObject({
    status: "RESTARTING",
    action: "restarted",
    restarts: 1,
    name: "ana",
  });
  expect(isRunning(pid)).toBe(false);
  expect(agent.starts[1]).toEqual({
    cwd: folder,
    secret: "it's $here",
    name: "ana",
    args: ["--model", "a b;", "--verbose", ...resumed],
  });
  expect(await team.format(agent.pane, "#{pane_pid}")).toBe(String(agent.pid));
  expect(readFileSync(`/proc/${agent.pid}/status`, "utf8")).not.toMatch(/SigIgn:\s+\w*[13579bdf]\w{3}\n/);
  expect(await team.result(agent)).toMatchObject({ status: "OK", restarts: 1 });
});

test("in another window and under a pipe it is restarted too; its shell, the layout and its neighbours are untouched", async () => {
  await using team = new PaneTeam();
  const shell = await team.shellWindow();
  const keys = await team.agent("ssh-agent", "listening");
  const editor = await team.agent("vim", "text", { args: ["claude"] });
  const agent = await team.agent("claude", working, {
    shell: true,
    wrap: (line) => `bash -c ${quote(`${line} | tee log`)}`,
  });
  await agent.run('sleep 600 & echo $! > "$HOME/child"');
  const layout = () => team.tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{window_layout} #{window_active}");
  const before = await layout();
  const results = await team.check(3);
  expect(results[agent.pane]).toMatchObject({ action: "restarted" });
  for (const pane of [shell, keys.pane, editor.pane]) expect(results[pane]).toMatchObject({ status: "OK", host: null });
  expect(await layout()).toBe(before);
  expect([await team.capture(shell), keys.keys, editor.keys]).toEqual(["$", "", ""]);
  expect(isRunning(Number(readFileSync(`${team.home}/child`, "utf8")))).toBe(false);
});

test("kill -9 is seen behind a dead pane and behind a shell, and a wrapper is kept", async () => {
  await using team = new PaneTeam();
  const args = ["--resume", conversation];
  const own = await team.agent("claude", screen("claude-idle"), { args });
  const shelled = await team.agent("claude", screen("claude-idle"), { args, shell: true });
  const wrap = (line: string) => line.replace(" claude ", " timeout --foreground 600 claude ");
  const wrapped = await team.agent("claude", screen("claude-idle"), { args, wrap });
  await team.check();
  for (const agent of [own, shelled, wrapped]) await team.crash(agent);
  expect(await team.result(shelled, 1, "--dry-run")).toMatchObject({ status: "DEAD", action: "would-restart" });
  const results = await team.check();
  for (const agent of [own, shelled, wrapped]) {
    expect([results[agent.pane].action, agent.starts[1]?.args]).toEqual(["restarted", resumed]);
  }
  expect(await team.format(wrapped.pane, "#{pane_current_command}")).toBe("timeout");
});

test("a clean quit, a closed pane and a half-typed shell command are never restarted", async () => {
  await using team = await new PaneTeam().withPerson();
  const [quit, exited, closed, typed] = [
    await team.agent("claude", screen("claude-idle"), { shell: true }),
    await team.agent("claude", screen("claude-idle")),
    await team.agent("claude", screen("claude-idle")),
    await team.agent("claude", screen("claude-idle"), { shell: true }),
  ];
  await team.check();
  await quit.run(`stty sane; printf '\\nResume this session with:\\nclaude --resume ${conversation}\\n'; exit`);
  await team.tmux("set-option", "-p", "-t", exited.pane, "remain-on-exit", "on");
  await exited.run("exit 0");
  await team.tmux("kill-pane", "-t", closed.pane);
  await team.crash(typed);
  await team.tmux("send-keys", "-t", typed.pane, "rm -rf ");
  await waitFor("the keys", async () => (await team.capture(typed.pane)).endsWith("rm -rf"));
  const results = await team.check();
  expect([quit, exited, closed, typed].map(({ pane }) => results[pane].status)).toEqual(["OK", "OK", "DEAD", "DEAD"]);
  expect(await team.check(2)).not.toHaveProperty(closed.pane);
  for (const agent of [quit, exited, closed, typed]) expect(agent.starts).toHaveLength(1);
  expect(await team.told()).toEqual([
    expect.stringContaining("not at an empty prompt"),
    expect.stringContaining("its pane is gone"),
  ]);
});

test("when the conversation cannot be resumed, the last task arrives as text", async () => {
  await using team = new PaneTeam();
  setUp(team, ["claude"]);
  const task = "--fix the user's login; echo $HOME\n$(touch pwned) #{pane_id};";
  const agent = await team.agent("claude", working, { shell: true });
  await agent.hook("UserPromptSubmit", conversation, { prompt: task });
  agent.refuse("--resume");
  const result = await team.result(agent, 3);
  expect(result).toMatchObject({ action: "restarted", name: "project-claude" });
  expect(agent.starts.slice(1).map(({ args }) => args)).toEqual([resumed, ["--", freshStartPrompt(task)]]);
  expect(agent.starts[2]).toMatchObject({ name: "project-claude", args: ["--", expect.stringContaining(task)] });
  expect(existsSync(`${team.project}/pwned`)).toBe(false);
});

test("Hermes is resumed from its manifest, and else is typed the last task of its log", async () => {
  await using team = new PaneTeam();
  const id = "20260225_143052_a1b2c3";
  team.write(`${team.home}/.hermes/sessions/work/manifest.json`, `\ufeff// the fleet's\n{"session_id": "${id}",}`);
  team.write(
    `${team.home}/.hermes/logs/work.log`,
    "task: old\r\n12:00 Prompt:\u00a0fix the user's login; echo $HOME\x1b[0m\r\nok\r\n",
  );
  team.write(`${team.home}/.hermes/logs/work-2.log`, "task: another session's\n");
  const agent = await team.agent("hermes", "⚕ model │ 12m\n❯", { args: ["chat", "--yolo", "-c"] });
  await team.check();
  agent.refuse("--resume");
  await team.crash(agent);
  expect(await team.result(agent)).toMatchObject({ action: "restarted" });
  expect(agent.starts.slice(1).map(({ args }) => args)).toEqual([
    ["chat", "--resume", id, "--yolo"],
    ["chat", "--yolo"],
  ]);
  await waitFor(
    () => `the task in ${JSON.stringify(agent.keys)}`,
    () => agent.keys === `${freshStartPrompt("fix the user's login; echo $HOME")}\n`,
  );
});

test("a client of Hermes's gateway is resumed by the id in its status bar, without its first prompt", async () => {
  await using team = new PaneTeam();
  const id = `local-${"3f".repeat(32)}`;
  const agent = await team.agent("hermes", `❯\n ☤ model │ ${id}`, { args: ["-p", "work", "chat", "-q", "fix it"] });
  await team.check();
  await team.crash(agent);
  expect(await team.result(agent)).toMatchObject({ action: "restarted" });
  expect(agent.starts[1]?.args).toEqual(["chat", "--resume", id, "-p", "work"]);
});

test("loops and configured agents are restarted when frozen, but not at a prompt or a draft", async () => {
  await using team = new PaneTeam();
  team.configure('[[pane.agents]]\nprogram = "aider"\nidle = "^> $"\nresume = ["aider", "--restore-chat-history"]');
  const loop = await team.agent("claude-loop", "iteration 3", { args: ["4"] });
  const busy = await team.agent("aider", "Applying edits");
  const idle = await team.agent("aider", "done\n>");
  const draft = await team.agent("aider", "done\n> half a");
  const results = await team.check(3);
  expect([loop, busy].map(({ starts }) => starts[1]?.args)).toEqual([["4"], ["--restore-chat-history"]]);
  expect([idle, draft].map(({ pane }) => results[pane].status)).toEqual(["IDLE", "IDLE"]);
  await busy.show("restored\n>");
  expect(await team.result(busy)).toMatchObject({ action: "notified" });
  await waitFor("the notice", () => busy.keys === `${watchdogLines.restarted}\n`);
});

test("a restart that fails at once is reported, and three escalate once, however the pane is renamed", async () => {
  await using team = await new PaneTeam().withPerson();
  await team.shellWindow();
  const agent = await team.agent("claude", working);
  await team.check();
  agent.refuse(".");
  await team.crash(agent);
  const failed = { status: "DEAD", action: "restart-failed", reason: expect.stringContaining("exited at once") };
  expect(await team.result(agent)).toMatchObject({ ...failed, restarts: 1, target: "work:1.0" });
  expect(await team.told()).toEqual([expect.stringContaining("the restart failed. See")]);
  expect(await team.json(["needs"])).toMatchObject([{ detail: expect.stringContaining("exited at once") }]);
  const patient = await team.json(["pane"], { env: { PANE_CHECK_INTERVAL: "10m" } });
  expect(patient[1]).toMatchObject({ action: null, reason: expect.stringContaining("next restart is due") });
  await team.tmux("rename-session", "play", ";", "move-window", "-s", agent.pane, "-t", ":7");
  await team.tmux("select-pane", "-t", agent.pane, "-T", "a\tnew | title");
  expect(await team.result(agent, 2)).toMatchObject({ ...failed, restarts: 3, target: "play:7.0" });
  const [first, second] = [await team.ok(["pane"]), await team.ok(["pane"])];
  expect([first.stderr, second.stderr]).toEqual([expect.stringMatching(/^ALERT: ESCALATED/), ""]);
  expect(await team.told()).toEqual([expect.stringContaining("3 restarts in the last hour")]);
  expect(agent.starts).toHaveLength(4);
});

test("a stuck agent whose program has gone is not killed", async () => {
  await using team = new PaneTeam();
  team.configure('[[pane.agents]]\nprogram = "worker"');
  const pane = await team.window(`cp /bin/sleep ${team.bin}/worker && exec worker 600`);
  await waitFor("it to run", async () => (await team.format(pane, "#{pane_current_command}")) === "worker");
  rmSync(`${team.bin}/worker`);
  expect((await team.check(3))[pane]).toMatchObject({ status: "STUCK", action: "restart-failed" });
  expect(await team.format(pane, "#{pane_dead}")).toBe("0");
});

test("watchdogs that run at once restart a pane once", async () => {
  await using team = new PaneTeam();
  const agent = await team.agent("claude", screen("claude-idle"));
  await team.check();
  await team.crash(agent);
  const results = await Promise.all([1, 2, 3, 4].map(() => team.result(agent)));
  expect(results.filter(({ action }) => action === "restarted")).toHaveLength(1);
  expect(agent.starts).toHaveLength(2);
});

test("a new server's pane ids, and another server's, mean other panes", async () => {
  await using team = await new PaneTeam().withPerson();
  const agent = await team.agent("claude", working);
  await team.check(2);
  const env = { TMUX_TMPDIR: team.home };
  await team.spawn(["tmux", "new-session", "-d", "sleep 600"], { env }).done;
  expect(await team.json(["pane"], { env })).toMatchObject([{ pane: agent.pane, host: null }]);
  expect(await team.json(["pane", "--status"])).toMatchObject([{ pane: agent.pane, status: "STALE" }]);
  const server = Number(await team.format(agent.pane, "#{pid}"));
  await team.tmux("kill-server");
  await waitFor("the server to end", () => !isRunning(server));
  const next = await team.agent("claude", working);
  expect(await team.json(["pane"])).toMatchObject([
    { pane: next.pane, status: "OK", stale: 0 },
    { pane: next.pane, status: "DEAD" },
  ]);
});

test("an agent that was resumed elsewhere is not doubled", async () => {
  await using team = new PaneTeam();
  setUp(team, ["claude"]);
  const moved = await team.agent("claude", screen("claude-idle"));
  await moved.hook("SessionStart", conversation);
  await team.check();
  await team.crash(moved);
  await (await team.agent("claude", screen("claude-idle"))).hook("SessionStart", conversation, { source: "resume" });
  expect(await team.result(moved)).toMatchObject({ status: "OK", reason: expect.stringContaining("elsewhere") });
  expect(moved.starts).toHaveLength(1);
});

test("a log, through tee or straight to a file, goes on after a restart and keeps what it had", async () => {
  await using team = new PaneTeam();
  const logs = ["it's $(a) log", "plain.log"] as const;
  const teed = await team.agent("claude-loop", "round one", { wrap: (line) => `${line} | tee ${quote(logs[0])}` });
  const filed = await team.agent("claude-loop", "", { shell: true, wrap: (line) => `clear; ${line} > ${logs[1]}` });
  await filed.run("echo round one");
  const results = await team.check(3);
  for (const [index, agent] of [teed, filed].entries()) {
    expect(results[agent.pane]).toMatchObject({ action: "restarted" });
    await agent.run("echo round two");
    const log = () => readFileSync(`${team.project}/${logs[index]}`, "utf8");
    await waitFor("both rounds in the log", () => /round one.*round two/s.test(log()));
  }
  expect(await team.capture(teed.pane)).toContain("round two");
});

test("a script that was started by a relative path and has moved is started from where it was", async () => {
  await using team = new PaneTeam();
  team.write(`${team.project}/claude-loop`, "#!/bin/sh\necho start >> starts\ncd /\necho moved\nread -r line\n", 0o755);
  const pane = await team.shellWindow();
  await team.tmux("send-keys", "-t", pane, "./claude-loop", "Enter");
  await waitFor("the loop", async () => (await team.capture(pane)).includes("moved"));
  expect((await team.check(3))[pane]).toMatchObject({ action: "restarted" });
  expect(readFileSync(`${team.project}/starts`, "utf8")).toBe("start\nstart\n");
});
