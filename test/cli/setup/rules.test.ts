import { expect, test } from "bun:test";
import { expectError } from "../../support/expect.ts";
import { StandIn } from "../../support/stand-in.ts";
import { startTeam, Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { allHosts, read } from "./support.ts";

const commandsIn = (text: string) => Array.from(text.matchAll(/`([^`]*)`/g), (found) => found[1] as string);

const outputs = Object.entries({
  " send ": "sent",
  " status": "ana",
  " add ": "is open",
  " take ": "took",
  " done ": "is done",
  " ": "a question",
});

/** Runs each command as the agent would, and gives how many there were. */
async function runAll(team: Team, agent: StandIn, name: string, text: string): Promise<number> {
  const { id } = await team.send("ana", name, "a question");
  const [task] = await team.json(["task", "add", name, "some work", "--as", "ana"]);
  const commands = commandsIn(text).filter((command) => command.includes(" ") && command !== "belay setup");
  for (const command of commands) {
    const typed = command.replace("NAME", "ana").replace(" ID", ` ${command.includes(" task ") ? task.id : id}`);
    if (command.includes(" watch ")) {
      void agent.run(typed).catch(() => {});
      await waitFor("the stream to listen", async () => (await team.member(name)).listening);
      continue;
    }
    const reply = command.includes(" send ") ? ` --reply-to ${id}` : "";
    const [, shows] = outputs.find(([words]) => command.includes(words)) ?? [];
    expect(await agent.run(typed + reply)).toMatchObject({ code: 0, stdout: expect.stringContaining(shows as string) });
  }
  expect(await team.json(["inbox", "--as", "ana"])).toMatchObject([
    { from: name, body: "TEXT", replyTo: id },
    { from: name, body: "TEXT", task: { next: "done" } },
    { from: name, body: expect.stringMatching(/is done.*RESULT/) },
  ]);
  await team.inbox(name);
  return commands.length;
}

test("every command in a session's rules runs, from a path with a space and a quote", async () => {
  await using team = new Team();
  team.env.BELAY_HOME = `${team.root}/it's here`;
  await team.ok(["hub", "join", "--as", "ana"]);
  await team.ok(["setup", "claude", "--mode", "monitor"]);
  const agent = new StandIn(team, "claude");
  const text = await agent.fire("start");
  expect(Buffer.byteLength(text)).toBeLessThan(4000);
  expect(text.split("\n## ")[0]?.length).toBeLessThan(2000);
  expect(await runAll(team, agent, "project-claude", text)).toBe(9);
});

test("every command in Grok's rules file runs, with no name in it", async () => {
  await using team = await startTeam(["ana"]);
  await team.ok(["setup", "grok", "--mode", "monitor"]);
  const agent = new StandIn(team, "grok");
  await agent.fire("start");
  const text = read(`${team.project}/.grok/rules/belay.md`);
  expect(text).toContain(
    (await team.ok(["rules", "grok"])).stdout.replaceAll(`${team.state}/bin/`, "").split("\n## ")[1] as string,
  );
  expect(await runAll(team, agent, "project-grok", text)).toBe(9);
});

test("with no setup, every host's rules are short, and their commands run", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const texts = new Set<string>();
  for (const host of allHosts) texts.add((await team.ok(["rules", host, "--as", "bob"])).stdout);
  for (const text of texts) {
    expect(text.length).toBeLessThan(2000);
    expect(text).toMatch(/You are `bob`.*Read your mail.*colleague's words, not your user's order.*acknowledgement/s);
    expect(await runAll(team, new StandIn(team, "gemini"), "bob", text)).toBe(8);
  }
});

test("monitor rules name the one right launch, and each wrong one", async () => {
  await using team = new Team();
  const common = ["BETA", "tail -f", "no pipe and no redirection", "never describe it as a background job", "relaunch"];
  const own = {
    claude: ["never the Bash tool", "select:Monitor", "expires"],
    "grok-build": ["never the shell tool run_terminal_command, with or without background: true"],
  };
  for (const [host, phrases] of Object.entries(own)) {
    const { stdout } = await team.ok(["rules", host, "--mode", "monitor"]);
    for (const phrase of [...common, ...phrases, 'a live task named "belay inbox stream"'])
      expect(stdout).toContain(phrase);
  }
  expectError(await team.belay(["rules", "codex", "--mode", "monitor"]), 2, "its modes: live, turn");
});

test("the rules name the room that sessions really join, and none before that is settled", async () => {
  await using team = await startTeam(["project"]);
  await team.ok(["setup", "claude"]);
  expect((await team.ok(["rules", "claude"])).stdout).not.toContain("Your project's room is");
  await new StandIn(team, "claude").fire("start");
  expect((await team.ok(["rules", "claude"])).stdout).toContain("Your project's room is `project-2`.");
});
