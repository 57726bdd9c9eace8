import { expect, test } from "bun:test";
import { quote } from "shlex";
import { watchdogLines } from "../../../src/pane/lines.ts";
import { FakeAgent, PaneTeam, screen } from "../../support/panes.ts";
import { setUp } from "../../support/stand-in.ts";
import { waitFor } from "../../support/wait.ts";

const conversation = "11111111-2222-4333-8444-555555555555";
const [idle, working] = [screen("claude-idle"), screen("claude-working-1")];

test("an agent that dies before any check comes back by what its hook noted, or is reported if its pane went too", async () => {
  await using team = await new PaneTeam().withPerson();
  setUp(team, ["claude"]);
  const shelled = await team.agent("claude", idle, { shell: true, name: "ana", args: ["--model", "a b"] });
  const vanished = await team.agent("claude", idle, { name: "bob" });
  const quit = await team.agent("claude", idle, { name: "cy" });
  await shelled.hook("SessionStart", conversation);
  await vanished.hook("SessionStart", "lost");
  for (const event of ["SessionStart", "SessionEnd"]) await quit.hook(event, "over");
  await team.crash(shelled);
  await Promise.all([vanished.kill(), quit.kill()]);
  await waitFor("their panes to go", async () => (await team.tmux("list-panes", "-a", "-F", "#D")) === shelled.pane);
  expect(await team.json(["pane"])).toMatchObject([
    { name: "ana", action: "restarted" },
    { name: "bob", status: "DEAD", action: "told" },
  ]);
  expect(shelled.starts[1]).toEqual({
    cwd: team.project,
    secret: "it's $here",
    name: "ana",
    args: ["--model", "a b", "--resume", conversation, "--", watchdogLines.restarted],
  });
  expect(await team.json(["pane"])).toHaveLength(1);
});

test("with no hooks, a dead pane's plain command is run again, and any other is reported", async () => {
  await using team = new PaneTeam();
  team.install("claude");
  const plain = new FakeAgent(team, "plain", idle);
  plain.pane = await team.window("STAND_IN=plain claude --model 'a b' task");
  const compound = await team.agent("claude", idle, {
    wrap: (line) => `cd / && exec ${line.replace(/'SECRET=.*here'/, "")}`,
  });
  for (const agent of [await plain.drawn(), compound]) await team.crash(agent);
  const results = await team.check();
  expect(plain.starts[1]).toMatchObject({ cwd: team.project, args: ["--model", "a b", "--", expect.any(String)] });
  expect(results[compound.pane]).toMatchObject({ status: "DEAD", reason: expect.stringContaining("never seen") });
});

test("tee's exit status does not hide a death, and looking at one does not use up the news", async () => {
  await using team = await new PaneTeam().withPerson();
  const wrap = (line: string) => `sh -c ${quote(`${line} | tee log`)} 2> /dev/null`;
  const [busy, resting] = [await team.agent("claude", working, { wrap }), await team.agent("claude", idle, { wrap })];
  await team.check();
  for (const agent of [busy, resting]) await team.crash(agent);
  await team.check(3, "--dry-run");
  const results = await team.check();
  expect([busy, resting].map(({ pane }) => results[pane].action)).toEqual(["restarted", "told"]);
});

test("words that a configured agent was sent and never answered are reported", async () => {
  await using team = await new PaneTeam().withPerson();
  team.configure('[[pane.agents]]\nprogram = "aider"\nidle = "^> $"');
  const agent = await team.agent("aider", "> fix it");
  await agent.run("echo");
  expect(await team.result(agent, 3)).toMatchObject({ status: "STALE", action: "told" });
});
