import { expect, test } from "bun:test";
import { appendFileSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { hostNames } from "../../../src/hosts/profile.ts";
import { PaneTeam, screen } from "../../support/panes.ts";
import { setUp } from "../../support/stand-in.ts";
import { startTeam } from "../../support/team.ts";
import { commitFiles, Editor, files, git, hookLog, setUpGuard } from "./support.ts";

test("a teammate's file is refused once, its owner hears of the next try without being woken, and a commit frees it [Deno too]", async () => {
  await using team = await startTeam(["lead"]);
  await commitFiles(team, "src/a.ts", "b.ts");
  symlinkSync("src", `${team.project}/link`);
  setUpGuard(team, ["claude"]);
  const [ana, bob] = await Promise.all([Editor.start(team, "ana"), Editor.start(team, "bob")]);
  const [task] = await team.scene(["task", "add", "ana", "Fix the parser", "--as", "lead"]);
  expect([await ana.edit("src/a.ts"), await ana.edit("link/a.ts", { agent_id: "helper" })]).toEqual(["", ""]);

  const refusal = await bob.edit(`${team.project}/link/../link/./a.ts`);
  expect(refusal).toContain(`ana has uncommitted changes in src/a.ts, for task ${task.id} ("Fix the parser")`);
  expect(refusal).toContain(`${team.state}/bin/belay send ana "YOUR QUESTION" --as bob`);
  await team.scene(["task", "done", task.id, "--as", "ana"]);
  expect(await bob.edit("src/a.ts")).toBe("");
  expect(await ana.fire("stop")).toBe("");
  expect(await team.member("ana")).toMatchObject({ state: "idle", unread: 0, waking: 0 });
  expect(await ana.prompt("[belay] go on")).toContain("bob was warned, and is editing src/a.ts");
  expect([await bob.edit("src/a.ts"), await ana.edit("src/a.ts"), ana.heard.includes("warned")]).toEqual([
    "",
    "",
    false,
  ]);
  expect((await files(team)).sort()).toEqual(["src/a.ts ana edited", "src/a.ts bob edited"]);

  await ana.edit("b.ts");
  await git(team, "commit -qm second b.ts");
  expect((await team.ok(["status", "ana"])).stdout).toMatch(/Files +editing src\/a\.ts\n/);
  expect([await bob.edit("b.ts"), hookLog(team)]).toEqual(["", ""]);
});

test("under stop a file is refused until it is free, and only while its changes are that agent's", async () => {
  await using team = await startTeam();
  const names = ["reverted", "rewritten", "partly", "failed", "released", "denied", "kept"];
  await commitFiles(team, ...names);
  setUp(team, ["claude"]);
  team.configure('[files]\nguard = "Stop"');
  const [ana, bob, cy] = await Promise.all(["ana", "bob", "cy"].map((name) => Editor.start(team, name)));
  if (!ana || !bob || !cy) throw new Error("three were started");
  for (const path of ["reverted", "rewritten", "partly", "released", "kept"]) await ana.edit(path);
  await git(team, "checkout -q reverted && git add rewritten partly");
  await ana.edit("partly");
  await git(team, "commit -qm second && git update-index --split-index && git pack-refs --all");
  for (const path of ["rewritten", "failed", "denied"]) team.write(path, "a person's\n");
  await ana.call("Edit", { file_path: "failed" }, []);
  await ana.run("belay files release released");

  // It is hers while she waits for leave to edit it, and not once the turn has ended without that.
  await ana.askToEdit("denied");
  expect(await bob.edit("denied")).toContain("stays refused");
  await ana.fire("stop");
  const refused = [];
  for (const path of [...names, "kept"]) if (await bob.edit(path)) refused.push(path);
  expect(refused).toEqual(["partly", "kept", "kept"]);

  const racing = await Promise.all([ana, bob, cy].map((editor) => editor.askToEdit("new/file")));
  expect(racing.filter((reply) => reply === undefined)).toHaveLength(1);

  await ana.kill();
  expect(await bob.edit("kept")).toBe("");
  await bob.fire("end");
  await Editor.start(team, "bob");
  expect([await cy.edit("kept"), hookLog(team)]).toEqual(["", ""]);
});

test("every host's edits are noted and refused in its own way, and another worktree is only shown", async () => {
  await using team = await startTeam();
  await commitFiles(team, "old", "other");
  await git(team, "worktree add -q ../second");
  setUpGuard(team, [...hostNames]);
  const first = await Editor.start(team, "first", "codex");
  const command = "*** Begin Patch\n*** Update File: old\n*** Move to: new\n*** Delete File: other\n*** End Patch";
  await first.call("apply_patch", { command }, ["-old", "new", "-other"]);
  const reason = expect.stringContaining("first has uncommitted changes in old");
  const deny = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason };
  const replies = hostNames.map(async (host) => {
    const editor = await Editor.start(team, host, host);
    await editor.edit(`by-${host}`);
    return [host, await editor.askToEdit("old")];
  });
  expect(Object.fromEntries(await Promise.all(replies))).toEqual({
    claude: { hookSpecificOutput: deny },
    codex: { hookSpecificOutput: deny },
    copilot: { permissionDecision: "deny", permissionDecisionReason: reason },
    gemini: { decision: "deny", reason },
    grok: { decision: "deny", reason },
    hermes: { decision: "block", reason },
    opencode: { refusal: reason },
    qwen: { hookSpecificOutput: deny },
    pi: { refusal: reason },
  });

  const far = await Editor.start(team, "far", "claude", `${team.root}/second`);
  expect([await far.edit("old"), await far.edit(`${team.root}/outside`), await team.inbox("first")]).toEqual([
    "",
    "",
    [],
  ]);
  expect(await files(team)).toEqual([
    ...hostNames.toSorted().map((host) => `by-${host} ${host} edited`),
    ...["new first edited", "old first edited", "old far edited", "other first edited"],
  ]);
  expect((await team.ok(["files", "old"])).stdout).toEndWith(
    `${team.root}/second\n\nBranches will meet in:\n  old: first, far\n`,
  );
});

test("a git command is refused for the files that it would reach, and git runs nothing of the repository's", async () => {
  await using team = await startTeam();
  await commitFiles(team, "src/a", "docs/b", "held/c");
  setUpGuard(team, ["claude"]);
  const [ana, bob] = await Promise.all([Editor.start(team, "ana"), Editor.start(team, "bob")]);
  expect(await bob.shell("git reset --hard")).toBe("");
  for (const path of ["src/a", "fresh/d"]) await ana.edit(path);
  await bob.edit("docs/b");

  const ran = `${team.root}/ran`;
  const program = team.write(`${team.root}/program`, `#!/bin/sh\ntouch ${ran}\ncat\n`, 0o755);
  for (const hook of ["post-index-change", "reference-transaction"])
    symlinkSync(program, `${team.project}/.git/hooks/${hook}`);
  team.write(".git/info/attributes", "* filter=own diff=own\n");
  team.write(".gitattributes", "* filter=own diff=own\n");
  const sections = [
    `core]\nfsmonitor = ${program}\npager`,
    'filter "own"]\nclean',
    'diff "own"]\ntextconv',
    "diff]\nexternal",
  ];
  appendFileSync(`${team.project}/.git/config`, sections.map((section) => `[${section} = ${program}\n`).join(""));
  // The same size as what was committed, so that git has to read it.
  team.write("src/a", "formatted\n");

  for (const harmless of ["git restore docs", "cd docs && git checkout .", "git clean -f"])
    expect(await bob.shell(harmless)).toBe("");
  expect(await bob.shell("git stash -u")).toContain("ana has uncommitted changes in fresh/d, src/a.");
  expect(await bob.shell("git stash -u")).toBe("");
  await ana.shell("git status");
  expect(ana.heard).toContain(
    "bob was warned, and is running a git command that throws away your changes in fresh/d, src/a",
  );

  await ana.run("belay files hold held");
  team.write("held/c", "through the shell\n");
  for (const _ of [1, 2]) expect(await bob.shell("git checkout -- held")).toContain("ana holds held/c.");
  await team.ok(["files"]);
  await team.belay(["doctor"]);
  expect([existsSync(ran), hookLog(team)]).toEqual([false, ""]);
  await git(team, "status </dev/null");
  expect(existsSync(ran)).toBe(true);
});

test("setup turns the guard on and says so, and what it cannot check goes ahead and is told by doctor", async () => {
  await using team = await startTeam();
  await commitFiles(team, "a");
  setUp(team, ["claude"]);
  const [ana, bob] = await Promise.all([Editor.start(team, "ana"), Editor.start(team, "bob")]);
  expect([await ana.edit("a"), await bob.edit("a"), await files(team)]).toEqual(["", "", []]);
  const doctor = async () => (await team.belay(["doctor"])).stdout;
  expect(await doctor()).toMatch(/note +files +the file guard is off\n +fix: belay setup/);
  expect((await team.ok(["setup", "claude"])).stdout).toContain("the file guard is now on");
  expect((await team.ok(["setup", "claude"])).stdout).not.toContain("guard");
  expect(readFileSync(`${team.project}/.claude/settings.local.json`, "utf8")).toContain("belay files *");

  await ana.edit("a");
  team.configure('[files]\nguard = "off"');
  expect(await bob.edit("a")).toBe("");
  team.configure("");
  team.write(".git/index", "spoilt");
  const input = bob.input("PreToolUse", { tool_name: "Write", tool_input: { file_path: "a" } });
  expect(await bob.run("belay hook claude PreToolUse", JSON.stringify(input))).toMatchObject({ code: 0, stdout: "" });
  expect(await doctor()).toMatch(/the file guard could not check a call, which went ahead: git failed: .*index/);
});

test("an agent keeps its edits and holds through a restart, and has its edits again after down and up", async () => {
  await using team = new PaneTeam();
  await commitFiles(team, "a");
  setUpGuard(team, ["claude"]);
  const ana = await team.agent("claude", screen("claude-idle"), { name: "ana" });
  const call = { tool_name: "Write", tool_input: { file_path: "a" } };
  await ana.hook("SessionStart", "one");
  await ana.hook("PreToolUse", "one", call);
  team.write("a", "changed");
  await ana.hook("PostToolUse", "one", call);
  await ana.hook("Stop", "one");
  await team.ok(["files", "hold", "b", "--as", "ana"]);
  await team.ok(["pane", "restart", "ana"]);
  await ana.hook("SessionStart", "one");
  expect([ana.starts.length, await files(team)]).toEqual([2, ["a ana edited", "b ana held"]]);
  await team.ok(["down"]);
  expect(await files(team)).toEqual([]);
  const [{ action }] = await team.json(["up"], { env: { STAND_IN: ana.id } });
  await ana.hook("SessionStart", "one");
  expect([action, await files(team)]).toEqual([expect.stringMatching(/resumed|started/), ["a ana edited"]]);
});
