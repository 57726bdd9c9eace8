import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { HostedTeam } from "../../support/hosted.ts";

test("each agent gets a worktree, and --clean removes only those that hold no work", async () => {
  await using team = new HostedTeam();
  const cwd = `${team.project}/my shop`;
  const trees = `${cwd}/.belay/worktrees`;
  mkdirSync(cwd);
  const git = (script: string) => team.git(`cd 'my shop'; ${script}`);
  team.write(
    `${cwd}/belay.toml`,
    '[agents.a]\nhost = "claude"\nworktree = true\n[agents.b]\nhost = "codex"\nworktree = true',
  );
  const refused = async (code: number, words: string) =>
    expect(await team.belay(["up", "a", "--yes"], { cwd })).toMatchObject({
      code,
      stderr: expect.stringContaining(words),
    });
  await refused(2, "in no git repository");
  await git("git init -qb main");
  await refused(2, "has no commit yet");
  const byHand = await team.belay(["pane", "start", "..", "--host", "claude", "--worktree"], { cwd });
  expect(byHand).toMatchObject({ code: 2, stderr: expect.stringContaining("no branch named belay/..") });
  await git(
    "echo .env > .gitignore; echo '* filter=x' > .gitattributes; git add .; git commit -qm x; git switch -qc belay/a",
  );
  await refused(1, "switch that checkout away from belay/a");
  await git("git switch -q main");

  const started = await team.ok(["up", "--json"], { cwd });
  expect(started.json.map(({ dir }) => dir)).toEqual([`${trees}/a`, `${trees}/b`]);
  expect([(await team.status("b")).branch, await git("git status --porcelain")]).toEqual(["belay/b", ""]);
  expect(started.stderr.match(/\w+ must ask before each commit/g)).toEqual(["b must ask before each commit"]);
  const granted = JSON.parse(/add to its args: (.*)/.exec(started.stderr)?.[1] ?? "");
  expect(granted).toEqual(
    ["worktrees/b", "objects", "refs/heads/belay", "logs/refs/heads/belay"].flatMap((it) => [
      "--add-dir",
      `${cwd}/.git/${it}`,
    ]),
  );

  await git(`cd '${trees}/a'; echo 1 > work; git add work; git commit -qm work; echo key > ../b/.env`);
  const ran = `touch ${team.root}/ran`;
  const arm = `git config filter.x.clean '${ran}; cat'; git config core.fsmonitor '${ran};'`;
  team.write(`${cwd}/.git/hooks/reference-transaction`, `#!/bin/sh\n${ran}`, 0o755);
  const clean = async () => {
    await git(`${arm}; rm -f ${team.root}/ran; find .belay -name .gitattributes -exec touch -d tomorrow {} +`);
    const notes = (await team.json(["down", "--clean"], { cwd })).map(({ reason }) =>
      reason.replace(/.*its worktree /, ""),
    );
    expect(existsSync(`${team.root}/ran`)).toBe(false);
    return notes;
  };
  expect(await clean()).toEqual([
    "stays: it has commits that are not merged into main",
    "stays: it holds ignored files, such as .env",
  ]);
  await git(`git merge -q belay/a; mv '${trees}/b/.env' '${trees}/b/notes'`);
  expect(await clean()).toEqual(["was removed", "stays: it has uncommitted changes, such as notes"]);
  const rebase = "GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi --autostash HEAD";
  await git(`cd '${trees}/b'; git add notes; ${rebase}`);
  expect((await clean())[1]).toBe("stays: a rebase is under way in it");
  await git(
    `cd '${trees}/b'; git rebase --abort; git rm -qf notes; git update-index --assume-unchanged .gitignore; echo x >> .gitignore`,
  );
  expect((await clean())[1]).toBe("stays: git was told to overlook changes to .gitignore");
  expect([readdirSync(trees).sort(), await git("git branch --list belay/a")]).toEqual([[".gitignore", "b"], ""]);

  await git(`rm -r belay.toml '${trees}/b'`);
  expect(await team.json(["up"], { cwd })).toMatchObject([{ action: "resumed" }, { action: "resumed" }]);
  expect([team.starts("a")[1]?.cwd, existsSync(`${trees}/a/work`)]).toEqual([`${trees}/a`, true]);
  expect((await team.status("b")).branch).toBe("belay/b");
});
