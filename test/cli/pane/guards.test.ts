import { expect, test } from "bun:test";
import { existsSync, statSync } from "node:fs";
import { quote } from "shlex";
import { watchdogLines } from "../../../src/pane/lines.ts";
import { type FakeAgent, PaneTeam, screen } from "../../support/panes.ts";
import { isRunning } from "../../support/running.ts";
import { waitFor } from "../../support/wait.ts";

const [idle, working] = [screen("claude-idle"), screen("claude-working-1")];

async function withMail(team: PaneTeam, host: string, text: string, name = "ana"): Promise<FakeAgent> {
  await team.ok(["hub", "join", "--as", name]);
  await team.send("pat", name, "hello");
  return team.agent(host, text, { name });
}

/** Makes the watchdog wait after the next call of tmux that has this word. Gives a way to act meanwhile. */
function holdAfter(team: PaneTeam, word: string) {
  const [held, go] = [`${team.root}/held`, `${team.root}/go`];
  const hold = `test -e ${held} || { touch ${held}; until test -e ${go}; do sleep 0.05; done; }`;
  team.wrapTmux(`"$tmux" "$@" || exit; case "$*" in *${word}*) ${hold};; esac`);
  return async (meanwhile: () => Promise<unknown>) => {
    await waitFor(`tmux to ${word}`, () => existsSync(held));
    await meanwhile();
    team.write(go, "");
  };
}

test("a key or a dialog that comes between the wake line and its Enter keeps the Enter back", async () => {
  const intrusions = {
    async key(team: PaneTeam, agent: FakeAgent) {
      (await team.attach()).child.stdin?.write("+");
      await waitFor("the key", () => agent.keys.endsWith("+"));
    },
    dialog: (_: PaneTeam, agent: FakeAgent) => agent.show(screen("claude-permission")),
  };
  for (const intrude of Object.values(intrusions)) {
    await using team = await new PaneTeam().withPerson();
    const agent = await withMail(team, "claude", idle);
    const whileHeld = holdAfter(team, "paste-buffer");
    const checking = team.result(agent);
    await whileHeld(() => intrude(team, agent));
    expect(await checking).toMatchObject({ status: "IDLE", action: null });
    await team.tmux("send-keys", "-t", agent.pane, "-l", "!");
    await waitFor("all earlier keys", () => agent.keys.endsWith("!"));
    expect(agent.keys.replace(/\+?!$/, "")).toBe(watchdogLines.wake);
  }
});

test("a line that stays in the prompt gets Enter again, a bounded number of times", async () => {
  await using team = await new PaneTeam().withPerson();
  const agent = await withMail(team, "claude", idle);
  const whileHeld = holdAfter(team, "paste-buffer");
  const checking = team.result(agent);
  await whileHeld(() => agent.show(idle.replace(/❯\s\n/, `❯ ${watchdogLines.wake}\n`)));
  expect(await checking).toMatchObject({ action: "woken" });
  await waitFor("three Enters", () => agent.keys === `${watchdogLines.wake}\n\n\n`);
});

test("Gemini is told of its restart only once its conversation is back", async () => {
  await using team = new PaneTeam();
  const loading = screen("gemini-idle").replace(/^✦.*/gm, "");
  const agent = await team.agent("gemini", loading, { args: ["--resume", "11111111-2222-4333-8444-555555555555"] });
  await team.check();
  await team.crash(agent);
  team.wrapTmux(`echo >> ${team.root}/looks; exec "$tmux" "$@"`);
  const checking = team.result(agent);
  await waitFor("the new start", () => agent.starts.length === 2);
  const looks = statSync(`${team.root}/looks`).size;
  // These take twice as long as a screen takes to count as settled.
  await waitFor("twenty more looks", () => agent.keys || statSync(`${team.root}/looks`).size > looks + 20);
  expect(agent.keys).toBe("");
  await agent.show(screen("gemini-idle"));
  expect(await checking).toMatchObject({ action: "restarted" });
  await waitFor("the notice", () => agent.keys === `${watchdogLines.restarted}\n`);
});

test("a person who starts to type after the check has looked gets no wake line in their words", async () => {
  await using team = await new PaneTeam().withPerson();
  const agent = await withMail(team, "claude", idle);
  await team.check(1, "--dry-run");
  const whileHeld = holdAfter(team, "list-panes");
  const checking = team.result(agent);
  await whileHeld(async () => {
    (await team.attach()).child.stdin?.write("+");
    await waitFor("the key", () => agent.keys === "+");
  });
  expect(await checking).toMatchObject({ reason: "at its prompt, with unread mail", action: null });
  expect(agent.keys).toBe("+");
});

test("OpenCode in shell mode is not typed into, where the line would run as a command", async () => {
  await using team = await new PaneTeam().withPerson();
  const agent = await withMail(team, "opencode", screen("opencode-idle").replace("┃  Build", "┃  Shell"));
  expect(await team.result(agent, 2)).toMatchObject({ status: "IDLE", action: null });
  expect(agent.keys).toBe("");
  await agent.show(screen("opencode-idle"));
  expect(await team.result(agent)).toMatchObject({ action: "woken" });
});

test("Hermes is woken at a prompt that shows only its italic suggestion", async () => {
  await using team = await new PaneTeam().withPerson();
  const line = "─".repeat(60);
  const prompting = (text: string) => `${line}\n❯ ${text}\n${line}\n ☤ model │ 3m`;
  const hinted = await withMail(team, "hermes", prompting("\x1b[3;38;5;102mExplain this error\x1b[0m"));
  const drafting = await withMail(team, "hermes", prompting("Explain this error"), "bob");
  await team.check(2);
  await waitFor("the line", () => hinted.keys === `${watchdogLines.wake}\n`);
  expect(drafting.keys).toBe("");
});

test("an agent that another program feeds is not restarted without it", async () => {
  await using team = new PaneTeam();
  const driver = team.write("driver.pl", 'open(my $agent, "|-", "sh", "-c", "exec $ENV{LINE}") or die; sleep 600;\n');
  const wrap = (line: string) => `LINE=${quote(line)} exec perl ${driver}`;
  const agent = await team.agent("claude", working, { wrap });
  const { pid } = agent;
  expect(await team.result(agent, 3)).toMatchObject({
    status: "STUCK",
    reason: expect.stringContaining("takes its input from the program that started it"),
  });
  expect([isRunning(pid), agent.starts.length]).toEqual([true, 1]);
});

test("a configured agent's new child is a tool call, and one that it had at its prompt is not", async () => {
  await using team = new PaneTeam();
  team.configure('[[pane.agents]]\nprogram = "helper"\nidle = "^> $"');
  // Unlike a shell script, it starts its children with no shell and in its own group.
  const script = `#!/usr/bin/perl
$| = 1;
sub child { fork or exec "sleep", "600" }
child(); print "> "; <STDIN>; child() if $ARGV[0] eq "calls"; print "thinking\\n"; sleep 600;
`;
  team.write(`${team.bin}/helper`, script, 0o755);
  team.write(`${team.bin}/start`, '#!/bin/bash\nexec -a helper perl "$(command -v helper)" "$1"\n', 0o755);
  const panes = [await team.window("exec start calls"), await team.window("exec start hangs")];
  const showing = (text: string) =>
    Promise.all(panes.map((pane) => waitFor(text, async () => (await team.capture(pane)).endsWith(text))));
  await showing(">");
  await team.check();
  for (const pane of panes) await team.tmux("send-keys", "-t", pane, "go", "Enter");
  await showing("thinking");
  const results = await team.check(3, "--dry-run");
  expect(panes.map((pane) => results[pane])).toMatchObject([
    { status: "STALE", reason: expect.stringContaining("a tool call") },
    { status: "STUCK", action: "would-restart" },
  ]);
});

test("under nohup the daemon goes on after a hangup, and without it the daemon ends", async () => {
  await using team = new PaneTeam();
  const agent = await team.agent("claude", idle);
  const env = { PANE_CHECK_INTERVAL: "200ms" };
  const argv = [...team.command, "pane", "--daemon", "--json"];
  const [plain, detached] = [team.spawn(argv, { env }), team.spawn(["nohup", ...argv], { env })];
  for (const daemon of [plain, detached]) {
    await daemon.waitForLines(1);
    daemon.kill("SIGHUP");
  }
  expect((await plain.done).code).toBe(0);
  await agent.show(screen("claude-permission"));
  await waitFor("a later check", () => detached.json.some(({ status }) => status === "WAITING"));
});
