import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { watchdogLines } from "../../../src/pane/lines.ts";
import { FakeAgent, PaneTeam, screen } from "../../support/panes.ts";
import { isRunning } from "../../support/running.ts";
import { supervisorOf } from "../../support/sessions.ts";
import { waitFor } from "../../support/wait.ts";

test("no tmux server is no panes, and no tmux is an error", async () => {
  await using team = new PaneTeam();
  expect((await team.ok(["pane"])).stdout).toBe("no panes\n");
  expect(await team.json(["pane", "--status"])).toEqual([]);
  const missing = await team.belay(["pane"], { env: { PATH: team.bin } });
  expect([missing.code, missing.stderr]).toEqual([1, expect.stringContaining("tmux is not installed")]);
});

test("bad settings are refused by name", async () => {
  await using team = new PaneTeam();
  const refused = async (args: string[], words: string, env = {}) => {
    const { code, stderr } = await team.belay(["pane", ...args], { env });
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  };
  await refused([], "PANE_CHECK_INTERVAL", { PANE_CHECK_INTERVAL: "0" });
  await refused([], "STUCK_CYCLES", { STUCK_CYCLES: "two" });
  await refused(["--status", "--daemon"], "exclude");
  await refused(["start", "ana"], "--host");
  await refused(["start", "ana", "--host", "claude", "--dir", "nowhere"], "not a folder");
  await refused(["peek", "ana"], "no pane has an agent");
  await refused(["launch", team.state, "made-up"], "used or has expired");
  team.configure('[[pane.agents]]\nprogram = "aider"\nidle = "("');
  await refused(["--daemon"], "pane.agents.0.idle");
});

test("sessions are chosen by their whole name, and the table, state file and log keep their form", async () => {
  await using team = new PaneTeam();
  await team.agent("claude", screen("claude-working-1"), { name: "ana" });
  await team.shellWindow("work2");
  await team.shellWindow("play");
  const targets = async (args: string[], env = {}) =>
    (await team.json(["pane", ...args], { env })).map((it) => it.target);
  expect(await targets([], { PANE_WATCHDOG_SESSIONS: "play, work2," })).toEqual(["play:0.0", "work2:0.0"]);
  expect(await targets(["--session", "work"], { PANE_WATCHDOG_SESSIONS: "play" })).toEqual(["work:0.0"]);
  expect((await team.ok(["pane", "--session", "wor"])).stderr).toContain('no session "wor"');
  await team.ok(["pane"], { env: { PANE_STATE_FILE: "out/state.json", PANE_WATCHDOG_LOG: "out/log" } });
  expect(readdirSync(`${team.project}/out`).sort()).toEqual(["log", "state.json"]);
  expect(JSON.parse(readFileSync(`${team.project}/out/state.json`, "utf8"))["work:0.0"]).toEqual({
    hash: expect.stringMatching(/^\w{32}$/),
    same_count: 1,
    status: "STALE",
    current_command: "bash",
    last_change: expect.any(Number),
    last_check: expect.any(Number),
    restart_attempts: 0,
    last_restart: 0,
  });
  expect(readFileSync(`${team.project}/out/log`, "utf8")).toContain("STALE: ana (claude) in work:0.0");
  expect((await team.ok(["pane", "--status", "--session", "work"])).lines).toEqual([
    expect.stringMatching(/^ +PANE +NAME +STATUS +STALE +LAST CHANGE +RESTARTS +UNREAD +REASON$/),
    expect.stringMatching(/^~ +work:0.0 +ana +STALE +1 +\d+s ago +0 +- +frozen for 1 check$/),
  ]);
});

test("the daemon waits for a server, restarts what dies, and stops on a signal", async () => {
  await using team = new PaneTeam();
  const daemon = team.start(["pane", "--daemon", "--json"], { env: { PANE_CHECK_INTERVAL: "200ms" } });
  const agent = await team.agent("claude", screen("claude-idle"));
  await waitFor("it to be seen", () => daemon.json.some(({ status }) => status === "IDLE"));
  await team.tmux("set-option", "-p", "-t", agent.pane, "remain-on-exit", "on");
  await agent.kill();
  await waitFor("the restart", () => daemon.json.some(({ action }) => action === "restarted"));
  daemon.kill();
  expect([(await daemon.done).code, agent.starts.length]).toEqual([0, 2]);
});

test("start gives a named, supervised agent, which peek, restart and stop then find", async () => {
  await using team = await new PaneTeam().withPerson();
  await team.shellWindow("belay-other");
  team.install("codex");
  const agent = new FakeAgent(team, "bob", screen("codex-idle"));
  const env = { STAND_IN: "bob", SECRET: "s", BELAY_AS: "pat", PANE_CHECK_INTERVAL: "300ms" };
  const start = ["pane", "start", "bob", "--host", "codex", "--", "-m", "x;"];
  const [started] = await team.json(start, { env });
  agent.pane = started.pane;
  expect(started).toMatchObject({ name: "bob", target: "belay:0.0", status: "IDLE", action: "started", unread: 0 });
  const flags = ["--no-daemon", "-m", "x;"];
  expect(agent.starts).toEqual([
    { cwd: team.project, secret: "s", name: "bob", args: [...flags, "--", watchdogLines.started] },
  ]);
  expect(readFileSync(`${team.home}/.codex/hooks.json`, "utf8")).toContain("hook codex");

  expect(await team.json(start, { env })).toMatchObject([{ pane: agent.pane, action: null }]);
  expect((await team.belay([...start, "--search"], { env })).code).toBe(3);
  expect((await team.belay(["pane", "start", "pat", "--host", "codex"], { env })).code).toBe(3);
  const watchdog = await supervisorOf(team);
  expect((await team.ok(["pane", "peek", "BOB"])).stdout).toContain("Ask Codex to do anything");

  await agent.kill();
  await waitFor(
    "the watchdog's restart",
    async () => agent.starts[1] && (await team.result(agent, 1, "--status")).status === "IDLE",
  );
  expect(await team.json(["pane", "restart", "bob"])).toMatchObject([{ action: "restarted", restarts: 0 }]);
  expect(agent.starts[2]).toMatchObject({ name: "bob", secret: "s", args: [...flags, "--", expect.any(String)] });

  expect(await team.json(["pane", "stop", "bob"])).toMatchObject([{ action: "stopped" }]);
  expect([isRunning(agent.pid), await team.tmux("list-sessions", "-F", "#S")]).toEqual([false, "belay-other"]);
  expect([await team.json(["needs", "--all"]), await team.inbox("pat")]).toEqual([[], []]);
  expect((await team.send("pat", "bob", "still there")).receipts).toEqual([{ name: "bob", state: "pending" }]);
  await team.tmux("kill-server");
  await waitFor("the watchdog to end with the last pane", () => !isRunning(watchdog));
});

test("start and doctor say where to answer an agent that is asking", async () => {
  await using team = new PaneTeam();
  team.install("claude");
  const agent = new FakeAgent(team, "ana", screen("claude-permission"));
  const env = { STAND_IN: "ana", PANE_CHECK_INTERVAL: "" };
  const { stdout, stderr } = await team.ok(["pane", "start", "ana", "--host", "claude"], { env });
  expect(stdout).toMatch(/WAITING .*started, and waiting for a person: Do you want to proceed\?\n$/);
  expect(stderr).toContain("tmux attach -t belay:0.0");
  const doctor = async () => (await team.belay(["doctor"])).stdout;
  expect(await doctor()).toMatch(/^note +agents +ana is waiting.*\n.*tmux attach -t %0$/m);
  agent.pane = "%0";
  await agent.show(screen("claude-idle"));
  await waitFor("the answer to be seen", async () => !(await doctor()).includes("is waiting"));
});

test("a start that fails says so, and the next takes its pane", async () => {
  await using team = new PaneTeam();
  team.install("claude");
  const agent = new FakeAgent(team, "ana", screen("claude-idle"));
  agent.refuse("--bogus");
  const start = (...args: string[]) =>
    team.belay(["pane", "start", "ana", "--host", "claude", "--", ...args], {
      env: { STAND_IN: "ana", PANE_CHECK_INTERVAL: "" },
    });
  const failed = await start("--bogus");
  expect([failed.code, failed.stderr]).toEqual([1, expect.stringContaining("claude did not start")]);
  expect((await start()).code).toBe(0);
  expect(await team.tmux("list-panes", "-a", "-F", "#{pane_dead}")).toBe("0");
});

test("stop leaves the user's shell, and the agent stays stopped", async () => {
  await using team = new PaneTeam();
  const agent = await team.agent("claude", screen("claude-working-1"), { name: "ana", shell: true });
  await team.ok(["pane", "stop", "ana"]);
  expect(await team.result(agent, 3)).toMatchObject({ status: "OK", reason: "it was stopped" });
  expect([isRunning(agent.pid), agent.starts.length]).toEqual([false, 1]);
});
