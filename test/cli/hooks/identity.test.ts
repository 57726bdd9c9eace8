import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "shlex";
import { expectError } from "../../support/expect.ts";
import { sessionRows } from "../../support/sessions.ts";
import { bodies, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam } from "../../support/team.ts";

test("sessions that start at once get numbered names, and a name comes free with its session", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"]);
  const agents = [1, 2, 3].map(() => new StandIn(team, "claude"));
  await Promise.all(agents.map((agent) => agent.fire("start")));
  const names = await Promise.all(agents.map((agent) => agent.name()));
  expect(names.toSorted()).toEqual(["project-claude", "project-claude-2", "project-claude-3"]);
  await agents[names.indexOf("project-claude-2")]?.kill();
  expect(await new StandIn(team, "claude").fire("start")).toContain("`project-claude-2`");
});

test("BELAY_AS names a session unless a live one holds it, and a resume or a /clear keeps the name", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"]);
  const env = { BELAY_AS: "@Bob" };
  const first = await new StandIn(team, "claude", { env }).warm();
  const second = await new StandIn(team, "claude", { env }).warm();
  expect([await first.name(), await second.name()]).toEqual(["Bob", "project-claude"]);
  await first.kill();
  const resumed = await new StandIn(team, "claude", { id: first.id }).warm();
  expect(await resumed.name()).toBe("Bob");
  await resumed.fire("end");
  expect(await new StandIn(team, "claude", { within: resumed }).fire("start", { source: "clear" })).toContain("`Bob`");
});

test("one conversation open in two processes has two names", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"]);
  const first = await new StandIn(team, "claude").warm();
  const twin = await new StandIn(team, "claude", { id: first.id }).warm();
  expect([await first.name(), await twin.name()]).toEqual(["project-claude", "project-claude-2"]);
  await twin.fire("end");
  expect(await first.name()).toBe("project-claude");
});

test("worktrees share a room, and another folder of the same name gets its own name and room", async () => {
  await using team = await startTeam();
  const git = "git -c user.name=a -c user.email=a@example.org";
  await team.shell(
    `git init -q && ${git} commit -q --allow-empty -m a && git worktree add -qb fix '../my fix' && mkdir sub`,
  );
  const other = `${team.root}/elsewhere/project`;
  setUp(team, ["gemini"]);
  setUp(team, ["gemini"], "turn", { folder: other });
  for (const cwd of [`${team.project}/sub`, `${team.root}/my fix`, other]) {
    const agent = new StandIn(team, "gemini", { cwd });
    await agent.fire("start");
    await agent.kill();
  }
  expect((await team.json(["hub", "who"])).map(({ name, rooms }) => [name, ...rooms])).toEqual([
    ["my-fix-gemini", "project"],
    ["project-gemini", "project"],
    ["project-gemini-2", "project-2"],
  ]);
});

test("a name that is a room's or a person's, or is no name at all, is passed over", async () => {
  await using team = await startTeam(["project"]);
  await team.ok(["hub", "join", "dev", "--as", "project-claude", "--human"]);
  setUp(team, ["claude"]);
  for (const BELAY_AS of ["dev", "no good"]) {
    const agent = new StandIn(team, "claude", { env: { BELAY_AS } });
    expect(await agent.fire("start")).toMatch(/`project-claude-2`.*`project-2`/);
    await agent.kill();
  }
});

test.each([
  ["claude", { agent_id: "a1" }, true],
  ["grok", { subagentType: "explore" }, false],
  ["hermes", { platform: "subagent" }, false],
] as const)(
  "a subagent of %s gets none of its parent's mail, and does not end its turn",
  async (host, mark, sameId) => {
    await using team = await startTeam();
    setUp(team, [host]);
    const parent = await new StandIn(team, host).warm();
    await parent.prompt("the real task");
    await team.send("ana", `project-${host}`, "for the parent");
    const child = sameId ? parent : new StandIn(team, host, { within: parent });
    expect([await child.prompt("a part", mark), await child.toolEnd("ls", sameId ? mark : {})]).toEqual(["", ""]);
    expect([await child.fire("stop", mark), await child.fire("end", mark)]).toEqual(["", ""]);
    expect(sessionRows(team)).toMatchObject([{ state: "working", task: "the real task" }]);
    expect(bodies((await parent.prompt()) + (await parent.toolEnd()))).toEqual(["for the parent"]);
  },
);

test("a nested headless run stays out of the team, and cannot read its parent's mail by accident", async () => {
  await using team = await startTeam();
  setUp(team, ["claude", "gemini"]);
  const parent = await new StandIn(team, "claude", { env: { BELAY_AS: "bob" } }).warm();
  await team.send("ana", "bob", "for the parent");
  for (const host of ["claude", "gemini"] as const) {
    const input = team.write("input.json", JSON.stringify({ session_id: "nested", cwd: team.project }));
    const own = host === "claude" ? "CLAUDE_CODE_SESSION_ID=nested" : "";
    const lines = `belay hook ${host} SessionStart < ${input}\nbelay inbox\n`;
    const { stdout, stderr } = await parent.run(`${own} ${StandIn.program(team, host)} -p`, lines);
    expect(stdout).toBe("");
    expect(stderr).toContain("BELAY_AS names the agent that started this one");
  }
  expect(sessionRows(team)).toHaveLength(1);
  expect(bodies(await parent.prompt())).toEqual(["for the parent"]);
});

test("two Codex sessions under one daemon have their own names and mail, and no pane", async () => {
  await using team = await startTeam();
  setUp(team, ["codex"]);
  const env = { BELAY_AS: "first", TMUX: `${team.root}/tmux,1,0`, TMUX_PANE: "%1" };
  const one = await new StandIn(team, "codex", { args: ["app-server"], env }).warm();
  const two = await new StandIn(team, "codex", { within: one }).warm();
  expect([await one.name(), await two.name()]).toEqual(["project-codex", "project-codex-2"]);
  await team.send("ana", "project-codex-2", "for two");
  expect([bodies(await one.prompt()), bodies(await two.prompt())]).toEqual([[], ["for two"]]);
  const owner = expect.stringMatching(`^${one.process.pid}:`);
  expect(sessionRows(team)).toMatchObject([1, 2].map(() => ({ owner, pane: null, shared: 1 })));
  expect(await new StandIn(team, "codex", { within: one }).name()).toContain("under a shared daemon");
});

test("Grok's running of Claude's hooks neither doubles the mail nor makes a Claude of it", async () => {
  await using team = await startTeam();
  setUp(team, ["claude", "grok"]);
  const claude = await new StandIn(team, "claude").warm();
  const grok = new StandIn(team, "grok");
  expect(await grok.hook("SessionStart", {}, "claude")).toBeUndefined();
  await grok.warm();
  await team.send("ana", "project", "for both");
  expect(await grok.hook("Stop", {}, "claude")).toBeUndefined();
  const detached = { input: JSON.stringify(grok.input("Stop")), env: { GROK_SESSION_ID: grok.id } };
  expect((await team.ok(["hook", "claude", "Stop"], detached)).stdout).toBe("");
  expect([bodies(await grok.fire("stop")), bodies(await claude.prompt())]).toEqual([["for both"], ["for both"]]);
  expect([await grok.name(), await claude.name(), sessionRows(team).length]).toEqual([
    "project-grok",
    "project-claude",
    2,
  ]);
});

test("whatever runs Claude's hooks is known by their input and environment, and only Claude gets its mail", async () => {
  await using team = await startTeam(["project-claude"]);
  setUp(team, ["claude"]);
  await team.send("ana", "project-claude", "for Claude");
  const start = async (input: object, env: Record<string, string>) => {
    const options = { input: JSON.stringify({ session_id: "s1", ...input }), env: { CLAUDE_PROJECT_DIR: "/", ...env } };
    return (await team.ok(["hook", "claude", "SessionStart"], options)).stdout;
  };
  const underClaude = { CLAUDE_CODE_SESSION_ID: "outer", CLAUDE_CODE_ENTRYPOINT: "cli" };
  const printed = await Promise.all([
    start({ cursor_version: "2026.08.11", cwd: "", workspace_roots: [team.project] }, underClaude),
    start({ timestamp: "2026-01-02T03:04:05.000Z" }, { ...underClaude, COPILOT_CLI: "1" }),
    start({ hookEventName: "session_start" }, { ...underClaude, GROK_SESSION_ID: "s1" }),
    start({}, {}),
    start({ timestamp: "2026-01-02T03:04:05.000Z" }, { CLAUDE_PROJECT_DIR: "" }),
  ]);
  expect([printed.join(""), await team.member("project-claude")]).toMatchObject(["", { unread: 1, activity: null }]);
  const notes = (await team.belay(["doctor", "--json"])).json.filter(({ check, fix }) => check === "hooks" && fix);
  expect(notes.map(({ status, detail, fix }) => `${status} ${detail.split(" ran ")[0]}: ${fix}`).sort()).toEqual([
    expect.stringMatching(/^note Cursor: .*belay hub mcp$/),
    expect.stringMatching(/^note another program: /),
    "note copilot: belay setup copilot",
    "note grok: belay setup grok",
  ]);
  const inherited = { COPILOT_CLI: "1", CURSOR_VERSION: "3", GROK_SESSION_ID: "outer" };
  expect(await start({}, { ...inherited, CLAUDE_CODE_SESSION_ID: "s1" })).toContain("for Claude");
});

test("where no agent can be seen, the ids in the environment decide, before BELAY_AS", async () => {
  await using team = await startTeam();
  setUp(team, ["claude", "codex"]);
  const outer = await new StandIn(team, "claude").warm();
  const CLAUDE_CODE_SESSION_ID = outer.id;
  const inner = await new StandIn(team, "codex", { env: { CLAUDE_CODE_SESSION_ID } }).warm();
  const nameWith = async (env: Record<string, string>) => (await team.json(["hub", "join"], { env }))[0].name;
  expect(await nameWith({ CLAUDE_CODE_SESSION_ID, BELAY_AS: "bob" })).toBe("project-claude");
  expect(await nameWith({ CLAUDE_CODE_SESSION_ID, CODEX_THREAD_ID: inner.id })).toBe("project-codex");
  expect(await nameWith({ CLAUDE_CODE_SESSION_ID: "", BELAY_AS: "bob" })).toBe("bob");
  const stranger = await team.belay(["inbox"], { env: { CLAUDE_CODE_SESSION_ID, CODEX_THREAD_ID: "unknown" } });
  expectError(stranger, 2, "cannot tell who you are", "project-claude, project-codex");
});

test("at a terminal with no agent above, the caller is the person who is logged in", async () => {
  await using team = await startTeam();
  // tmux's server leaves this test's process tree, which may have an agent at its top.
  const atTerminal = async (command: string) => {
    const pane = `${command} > out 2>&1; tmux wait-for -S done`;
    const script = `${join(["tmux", "new-session", "-d", pane, ";", "wait-for", "done"])}; cat out`;
    return (await team.shell(script, { env: { USER: "ana" } })).stdout;
  };
  await team.shell("tmux new-session -d", { env: { USER: "ana" } });
  expect(await atTerminal("belay hub join dev")).toBe("ana (person) is in dev\n");
  expect(await atTerminal("GEMINI_CLI=1 belay inbox")).toContain("cannot tell");
  expect(await atTerminal(`echo 'belay inbox </dev/tty' | ${StandIn.program(team, "gemini")}`)).toContain(
    "cannot tell",
  );
  expectError(await team.belay(["inbox"], { env: { USER: "ana" } }), 2, "cannot tell who you are");
});

test("a running session joins a mail store that has been made anew", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"]);
  const agent = await new StandIn(team, "claude").warm();
  rmSync(`${team.state}/mail`, { recursive: true });
  await agent.prompt();
  await team.send("ana", "project", "hello");
  expect(bodies(await agent.toolEnd())).toEqual(["hello"]);
  expect(await agent.name()).toBe("project-claude");
});
