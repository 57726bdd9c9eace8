/** Processes of the release go on running while today's Belay is installed over it and migrates their stores. */
import { expect, test } from "bun:test";
import { lstatSync, readFileSync } from "node:fs";
import { expectError } from "../support/expect.ts";
import { screen } from "../support/panes.ts";
import { bodies } from "../support/stand-in.ts";
import { waitFor } from "../support/wait.ts";
import { Hooks, wakeableClaude } from "./agents.ts";
import { type Belay, bodiesOf, type ReleaseTeam, startWith } from "./team.ts";

/** Sends one message after another from before the upgrade until after it. Gives their bodies. */
async function sendThroughUpgrade(team: ReleaseTeam, send: (body: string) => Promise<unknown>): Promise<string[]> {
  const sent: string[] = [];
  const sendNext = () => {
    const body = `number ${sent.length}`;
    sent.push(body);
    return send(body);
  };
  let upgraded = false;
  const traffic = async () => {
    while (!upgraded) await sendNext();
  };
  await sendNext();
  await Promise.all([
    traffic(),
    team.upgrade().finally(() => {
      upgraded = true;
    }),
  ]);
  await sendNext();
  return sent;
}

test("whichever command of today's comes first, and whether or not it may renew bin/belay, hooks go on", async () => {
  await using team = await startWith("released");
  const { installed, released } = team;
  const agent = await (await Hooks.setUp(installed, "claude", "turn")).agent().warm();
  const copy = `${team.state}/bin/belay`;
  const isCopyOf = ({ program }: Belay) => lstatSync(copy).isFile() && readFileSync(copy).equals(readFileSync(program));
  team.replaceInstalled(team.today);
  expect(isCopyOf(released)).toBe(true);

  const readOnly = `mount --bind -o ro ${team.state}/bin ${team.state}/bin; exec belay hub token pat`;
  expectError(await team.spawn(["unshare", "-rm", "sh", "-c", readOnly]).done, 3, "belay setup");
  await released.send("pat", "project-claude", "not migrated");
  expect(await agent.turn()).toEqual(["not migrated"]);

  // The first opens the mail store alone, and the second the private one too.
  await installed.send("pat", "project-claude", "sent");
  expect(await agent.turn()).toEqual(["sent"]);
  await installed.token("pat");
  expect(isCopyOf(team.today)).toBe(true);
  expectError(await released.run(["hub", "token", "pat"]), 3, "upgrade Belay");
  await installed.send("pat", "project-claude", "migrated");
  expect(await agent.turn()).toEqual(["migrated"]);
  await agent.kill();
  await installed.sees("project-claude", { state: "dead" });
});

test("a watcher prints each message once, keeps its name's one stream, and still ends with its owner", async () => {
  await using team = await startWith("released");
  const { installed } = team;
  await installed.join("bob");
  const owner = team.spawn(["sleep", "600"]);
  const watcher = installed.start(["watch", "--as", "bob", "--owner", String(owner.pid), "--json"]);
  await installed.sees("bob", { listening: true });

  const sent = await sendThroughUpgrade(team, (body) => installed.send("pat", "bob", body));
  await watcher.waitForLines(sent.length);
  await installed.sees("bob", { listening: true, unread: 0 });
  expect(await installed.json(["reap"])).not.toContainEqual(expect.objectContaining({ action: "reaped" }));
  expect((await installed.run(["watch", "--as", "bob", "--owner", "none"])).code).toBe(3);

  owner.kill("SIGKILL");
  expect(bodiesOf((await watcher.done).json)).toEqual(sent);
  await installed.send("pat", "bob", "later");
  expect(await installed.inbox("bob")).toEqual(["later"]);
});

test("doctor says that a project of the release lacks the approvals for tasks, and setup adds them", async () => {
  await using team = await startWith("released");
  const { installed } = team;
  await installed.json(["setup", "claude"]);
  await team.upgrade();
  const settings = () => readFileSync(`${team.project}/.claude/settings.local.json`, "utf8");
  const outdated = /settings\.local\.json is missing or out of date.*\n.*fix: belay setup claude/;
  expect(settings()).not.toContain("task done");
  expect((await installed.run(["doctor"])).stdout).toMatch(outdated);
  await installed.json(["setup", "claude"]);
  expect(settings()).toContain("task done");
  expect((await installed.run(["doctor"])).stdout).not.toMatch(outdated);
});

test("an idle agent in live mode is woken once for each message, before and after a new setup", async () => {
  await using team = await startWith("released");
  const { installed } = team;
  using claude = wakeableClaude(await Hooks.setUp(installed, "claude", "live"));
  await claude.agent.warm();
  await installed.sees("project-claude", { listening: true });
  const steps = {
    // This wake is still queued in the host when the upgrade comes.
    queued: () => team.upgrade(),
    upgraded: () => installed.json(["setup", "claude"]),
    renewed: () => {},
    last: () => {},
  };
  for (const [index, [body, meanwhile]] of Object.entries(steps).entries()) {
    const { id } = await installed.send("pat", "project-claude", body);
    const wake = await claude.wake(index);
    await meanwhile();
    expect(await claude.agent.turn(wake)).toEqual([]);
    await waitFor(`${body} to be seen`, async () => (await installed.receipt(id)) === "seen");
  }
  expect(claude.wakes().flatMap(bodies)).toEqual(Object.keys(steps));

  await claude.agent.kill();
  await installed.sees("project-claude", { listening: false });
});

test("a server stores all that it accepts, streams on, and follows the tokens of today's Belay", async () => {
  await using team = await startWith("released");
  const { installed, released } = team;
  for (const name of ["ana", "bob"]) await installed.join(name);
  const server = await installed.up(["hub", "serve", "--port", "0"]);
  const far = async (name: string) =>
    released.with({
      BELAY_HOME: `${team.root}/far`,
      BELAY_URL: server.json[0].url,
      BELAY_TOKEN: await installed.token(name),
    });
  const [ana, bob] = [await far("ana"), await far("bob")];
  const watcher = bob.start(["watch", "--owner", "none", "--json"]);

  const sent = await sendThroughUpgrade(team, (body) => ana.send("ana", "bob", body));
  await installed.send("ana", "bob", "local");
  await watcher.waitForLines(sent.length + 1);
  await installed.sees("bob", { unread: 0 });
  expect(bodiesOf(watcher.json)).toEqual([...sent, "local"]);
  expect(bodiesOf(await installed.json(["hub", "log"]))).toEqual([...sent, "local"]);

  await installed.json(["hub", "token", "ana", "--revoke"]);
  expect((await ana.run(["inbox"])).code).toBe(3);
  expect(await (await far("ana")).inbox("ana")).toEqual([]);
  server.kill();
  expect((await server.done).code).toBe(0);
});

test("under a watchdog, mail is announced once and a crash is restarted once, though today's checks run too", async () => {
  await using team = await startWith("released");
  const { installed } = team;
  team.env.PANE_CHECK_INTERVAL = "300ms";
  const hooks = await Hooks.setUp(installed, "claude", "turn");
  const agent = await team.agent("claude", screen("claude-idle"), { name: "ana" });
  const conversation = crypto.randomUUID();
  const fire = async (event: string) => {
    const input = { hook_event_name: event, session_id: conversation, cwd: team.project };
    await agent.run(`${hooks.line(event)} < ${team.write(`${team.root}/input`, JSON.stringify(input))} > /dev/null`);
  };
  for (const event of ["SessionStart", "UserPromptSubmit", "Stop"]) await fire(event);
  await installed.up(["pane", "--daemon"]);

  await team.upgrade();
  await installed.json(["setup", "claude"]);
  await fire("Stop");
  const announcements = () => agent.keys.match(/belay inbox/g)?.length ?? 0;
  await installed.send("pat", "ana", "for an idle agent");
  await waitFor("the typed line", announcements);
  await team.check(2);
  expect(announcements()).toBe(1);
  expect(await installed.inbox("ana")).toEqual(["for an idle agent"]);

  await team.tmux("set-option", "-p", "-t", agent.pane, "remain-on-exit", "on");
  await agent.kill();
  await installed.send("pat", "ana", "for a dead agent");
  await waitFor("the restart", () => agent.starts.length > 1);
  await waitFor("the agent to be up", async () => /OK|IDLE/.test((await team.result(agent)).status));
  expect(await team.result(agent, 2)).toMatchObject({ name: "ana", restarts: 1 });
  expect(agent.starts).toMatchObject([{}, { name: "ana", args: expect.arrayContaining(["--resume", conversation]) }]);
  expect(await installed.inbox("ana")).toEqual(["for a dead agent"]);
});
