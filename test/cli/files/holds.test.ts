import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { holdCharactersMax, holdsPerNameMax } from "../../../src/team/files/holds.ts";
import { unshare } from "../../support/container.ts";
import { expectError } from "../../support/expect.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { Served } from "../serve/served.ts";
import { commitFiles, Editor, files, git, hookLog, setUpGuard } from "./support.ts";

/** Able to write only `mail/`, as in a host's sandbox. */
function sandboxed(team: Team, ...args: string[]) {
  const bind = (folder: string, mode: string) =>
    `mount --bind ${folder} ${folder}; mount -o remount,bind,${mode} ${folder}`;
  const mounts = `${bind(team.state, "ro")}; ${bind(`${team.state}/mail`, "rw")}`;
  return team.spawn([...unshare, "bash", "-ec", `${mounts}; "$@"; exit`, "sandbox", ...team.command, "files", ...args])
    .done;
}

test("a hold stops others until it is released, its task closes or its agent goes", async () => {
  await using team = await startTeam(["lead"]);
  await team.scene(["hub", "join", "--human", "--as", "pat"]);
  await commitFiles(team, "src/a", "b");
  symlinkSync("src", `${team.project}/link`);
  setUpGuard(team, ["claude"]);
  const [ana, bob] = await Promise.all([Editor.start(team, "ana"), Editor.start(team, "bob")]);
  const as = (name: string, ...args: string[]) => team.belay(["files", ...args, "--as", name]);

  expect(await sandboxed(team, "hold", "./x/../src/", "--as", "ana")).toMatchObject({
    code: 0,
    stdout: "holding src\n",
  });
  for (const path of ["src/a", "link/a", "src/new"]) expect(await bob.edit(path)).toContain("ana holds src.");
  expect([await ana.edit("src/a"), await bob.edit("src-2")]).toEqual(["", ""]);
  expectError(await as("bob", "hold", "free", "src/deep/er"), 3, "ana holds src");
  expectError(await as("bob", "release", "src"), 3, "ana holds src");
  expectError(await as("ana", "hold", "src-2"), 3, "bob has uncommitted changes in src-2");
  expect((await sandboxed(team, "release", "src", "--as", "ana")).code).toBe(0);
  expect([await bob.edit("src/a"), await files(team)]).toEqual(["", ["src-2 bob edited", "src/a bob edited"]]);

  await as("bob", "hold", "b");
  expect((await as("pat", "release", ".")).stdout).toBe("released b, src-2, src/a\n");
  expect([await files(team), await team.inbox("bob")]).toEqual([[], [expect.stringContaining("pat has released")]]);

  await as("ana", "hold", "always");
  const add = async () => (await team.scene(["task", "add", "ana", "work", "--as", "lead"]))[0].id;
  const [first, second] = [await add(), await add()];
  expect((await as("ana", "hold", "one")).stdout).toBe(`holding one, until task ${first} is closed\n`);
  await as("ana", "hold", "two", "--task", second);
  expectError(await as("bob", "hold", "three", "--task", second), 3, "bob has no unclosed task");
  await team.scene(["task", "done", first, "--as", "ana"]);
  expect(await files(team)).toEqual(["always ana held", "two ana held"]);
  await as("bob", "hold", "one");
  await ana.fire("end");
  expect(await files(team)).toEqual(["one bob held"]);
  await bob.kill();
  expect(await files(team)).toEqual([]);
  await waitFor("its death to be known", async () => (await team.member("bob")).state === "dead");
  await Editor.start(team, "bob");
  expect([await files(team), hookLog(team)]).toEqual([[], ""]);
});

test("of racing holds one wins, a worktree has its own, and bad paths hold nothing", async () => {
  const names = ["ana", "bob", "cy", "dee"];
  await using team = await startTeam();
  await commitFiles(team, "a");
  await git(team, "worktree add -q ../second");
  const hold = (name: string, paths: string[], cwd = team.project) =>
    team.belay(["files", "hold", "--as", name, "--", ...paths], { cwd });
  const raced = await Promise.all(names.map((name) => hold(name, ["a"])));
  expect(raced.map(({ code }) => code).sort()).toEqual([0, 3, 3, 3]);
  expect((await hold("far", ["a"], `${team.root}/second`)).code).toBe(0);

  expectError(await hold("eve", ["fine", "../second/a"]), 2, "is outside");
  expectError(await hold("eve", [""]), 2, "empty");
  expectError(await hold("eve", ["x".repeat(holdCharactersMax + 1)]), 2, "characters");
  expect((await hold("eve", ["*\x1b[2J", ...numbered(holdsPerNameMax - 1)])).stdout).toContain("\\u001b[2J");
  expectError(await hold("eve", ["one more"]), 2, `at most ${holdsPerNameMax} holds`);
  expect((await hold("fay", ["b"])).code).toBe(0);
  expect(await files(team, "fine", "one more", "b")).toEqual(["b fay held"]);
  expect((await team.ok(["files", "a", "--help"])).stdout).toContain("USAGE");
});

test("holds, refusals and notices work through a served hub", async () => {
  await using team = await new Served().enrol();
  await team.serve("--port", "0");
  await commitFiles(team, "a", "b");
  setUpGuard(team, ["claude"]);
  const start = async (name: string) => {
    const editor = new Editor(team, "claude", { env: { BELAY_URL: team.url, BELAY_TOKEN: team.tokens[name] ?? "" } });
    await editor.prompt();
    return editor;
  };
  const [ana, bob] = [await start("ana"), await start("bob")];
  expect((await ana.run("belay files hold b")).stdout).toBe("holding b\n");
  expect(await bob.run("belay files hold .")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("ana holds b"),
  });
  await ana.edit("a");
  expect([await bob.edit("b"), await bob.edit("a"), await bob.edit("a")]).toEqual([
    expect.stringContaining("ana holds b"),
    expect.stringContaining("ana has uncommitted changes in a"),
    "",
  ]);
  expect(await ana.prompt()).toContain("bob was warned");
  await ana.run("belay files release .");
  expect([await files(team), hookLog(team)]).toEqual([["a bob edited"], ""]);
});
