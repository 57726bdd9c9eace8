import { expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { execaSync } from "execa";
import type { AgentState } from "../../src/hub/hub.ts";
import { agentStates } from "../../src/hub/states.ts";
import { fromPublished, inOrder, type Need } from "../../src/needs/list.ts";
import { branchOf } from "../../src/project/repository.ts";
import { teamScreen } from "../../src/status/screen.ts";
import type { Teammate } from "../../src/status/teammate.ts";
import { judge } from "../../src/status/wait.ts";

const nowhere = { session: null, dir: null, socket: null, pane: null };

function agent(name: string, state: AgentState | null, more: Partial<Teammate> = {}): Teammate {
  const since = new Date(Date.now() - 250_000).toJSON();
  const mail = { unread: 0, waking: more.unread ?? 0, unseen: 0, oldestUnreadAt: null, rooms: [] };
  const presence = { online: true, listening: false, instance: null, lastSeenAt: null, machine: null, remote: false };
  const standing = { host: "claude", state, reason: null, since, activity: null };
  return { name, human: false, ...mail, ...presence, ...standing, place: nowhere, restarting: false, ...more };
}

const screen = { columns: 80, colour: false };

test("those who need a person come first, each with where to go", () => {
  const team = [
    agent("api", "idle", { place: { ...nowhere, dir: "/nowhere/shop" } }),
    agent("ci", null),
    agent("db", "dead", { place: { ...nowhere, pane: "%2" } }),
    agent("docs", "dead", { restarting: true }),
    agent("echo", "idle", { unread: 3, waking: 0 }),
    agent("far", "limited", { remote: true, machine: "laptop" }),
    agent("old", "ended"),
    agent("pat", null, { human: true, unread: 1 }),
    agent("tests", "working", { host: "codex", unread: 2 }),
    agent("web", "waiting", { reason: "Bash: make deploy", place: { ...nowhere, socket: "/a b/s", pane: "%7" } }),
  ];
  const stored = ({ place: where, remote }: Teammate, need: Need): Need =>
    remote ? need : { ...need, id: "7k2m9xq4", where };
  const needs = team.flatMap((it) => (it.restarting ? [] : fromPublished(it).map((need) => stored(it, need))));
  const failing = [{ label: "alert 2 (curl)", why: "exit code 7", at: 0 }];
  expect(
    teamScreen(team, { needs: inOrder(needs), failing }, screen),
  ).toBe(`7 agents: 3 need you, 1 working, 2 idle, 1 restarting, alerts failing

  web  waiting   4m  Bash: make deploy
    → tmux -S '/a b/s' attach -t %7
  db   dead      4m  its process has gone
    → belay pane restart db, or belay needs dismiss 7k2m9xq4
  far  limited   4m  at a usage limit
    → go to its terminal on laptop

  alert 2 (curl) failed: exit code 7
    → belay doctor --alerts

  api    idle      4m  claude            /nowhere/shop
  docs   dead      4m  claude            to be restarted
  echo   idle      4m  claude  3 unread  in a loop: belay send echo "go on"
  tests  working   4m  codex   2 unread

Ended   old
People  pat (1 unread)
Others  ci`);
});

test("thirty agents with long, wide or hostile texts fit in 80 columns, and control no terminal", () => {
  const texts = ["x".repeat(5_000), "語😀".repeat(99), "\x1b[2J\n\u202e".repeat(30)];
  const team = Array.from({ length: 30 }, (_, index) =>
    agent(`agent-${index}`.padEnd(index * 2, "-"), agentStates[index % agentStates.length] ?? null, {
      reason: texts[Math.floor(index / 10)] ?? null,
      host: texts[index % 7] ?? "codex",
      unread: index,
    }),
  );
  const lines = teamScreen(team, { needs: team.flatMap(fromPublished), failing: [] }, screen).split("\n");
  expect(lines.filter((line) => Bun.stringWidth(line) > 80 || /[\p{Cc}\u202e]/u.test(line))).toEqual([]);
  for (const { name } of team) expect(lines.join()).toContain(name);
});

test.each<[AgentState | null, Partial<Teammate>, AgentState[], string]>([
  ["idle", {}, ["idle"], "there"],
  ["idle", { unread: 1 }, ["idle"], "not yet"],
  ["idle", { unseen: 1 }, ["idle", "working"], "not yet"],
  ["waiting", { unread: 1 }, ["idle", "waiting"], "there"],
  ["unknown", {}, ["idle"], "not yet"],
  [null, {}, ["idle"], "not yet"],
  ["dead", { restarting: true }, ["idle"], "not yet"],
  ["dead", { restarting: true }, ["dead"], "there"],
  ["dead", {}, ["idle", "ended"], "never"],
])("to wait, %s with %j until %j is %s", (state, more, until, verdict) => {
  expect<string>(judge(agent("a", state, more), until)).toBe(verdict);
});

test("a branch is read from HEAD, in a linked worktree too, and from nothing else that stands there", () => {
  const root = realpathSync(mkdtempSync(`${tmpdir()}/belay-branch-`));
  const git = (...args: string[]) =>
    execaSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], {
      cwd: root,
      extendEnv: false,
      env: { HOME: root, PATH: "/usr/local/bin:/usr/bin:/bin" },
    });
  try {
    git("init", "-b", "main");
    git("commit", "--allow-empty", "-m", "first");
    git("worktree", "add", "-b", "fix/login", "other");
    mkdirSync(`${root}/other/src`);
    expect([branchOf(root), branchOf(`${root}/other/src`)]).toEqual(["main", "fix/login"]);
    git("checkout", "--detach");
    expect(branchOf(root)).toBeUndefined();
    writeFileSync(`${root}/.git/HEAD`, "ref: refs/heads/.invalid\n");
    expect(branchOf(root)).toBeUndefined();
    rmSync(`${root}/.git/HEAD`);
    execaSync("mkfifo", [`${root}/.git/HEAD`]);
    expect(branchOf(root)).toBeUndefined();
  } finally {
    rmSync(root, { recursive: true });
  }
});

test("one long name shifts only its own row, and a limit ends at a time of day", () => {
  const long = "a".repeat(40);
  const at = new Date(Date.now() + 3_600_000);
  const team = [agent(long, "idle"), agent("bob", "idle"), agent("cy", "limited")];
  const needs = team.flatMap(fromPublished).map((need) => ({ ...need, detail: `until ${at.toJSON()}: quota` }));
  const lines = teamScreen(team, { needs, failing: [] }, screen).split("\n");
  expect(lines).toContain("  bob  idle   4m  claude");
  expect(lines).toContain(`  cy  limited   4m  until ${at.toTimeString().slice(0, 5)}: quota`);
});
