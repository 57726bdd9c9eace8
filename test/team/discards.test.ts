import { expect, test } from "bun:test";
import { homeDir } from "../../src/paths.ts";
import { editedPaths } from "../../src/team/files/call.ts";
import { discardsIn, scriptCharactersMax } from "../../src/team/files/discards.ts";
import { commitFiles, git } from "../cli/files/support.ts";
import { Team } from "../support/team.ts";

const reach = (script: string, start = "/p") =>
  discardsIn(script, start)
    .map(({ folder, reaches, pathspecs, untracked }) =>
      [folder, reaches.join("+") + (untracked === "normal" ? " files" : ""), ...pathspecs].join(" "),
    )
    .join("; ");

test("each command that throws work away is read for where it runs, and what it reaches", () => {
  const table = {
    "git reset --hard": "/p staged+unstaged",
    "/usr/bin/git -c a=b --no-pager reset -q --hard origin/main 2>&1 | tail": "/p staged+unstaged",
    'git reset --hard "$BASE"': "/p staged+unstaged",
    "git checkout .": "/p unstaged .",
    "git checkout -- a 'b c'": "/p unstaged a b c",
    "git checkout HEAD~1 -- src": "/p staged+unstaged src",
    "git checkout -f main": "/p staged+unstaged",
    "git checkout -f .": "/p unstaged .",
    "git switch --discard-changes main": "/p staged+unstaged",
    "git restore .": "/p unstaged .",
    "git restore -SW -s HEAD a": "/p staged+unstaged a",
    "git restore *.ts '*.js' $x": "/p unstaged :(glob)*.ts :(glob)*.ts/** *.js",
    "git clean -f": "/p untracked files .",
    "git clean -xdf": "/p untracked .",
    "git clean --force build": "/p untracked build",
    "git stash": "/p staged+unstaged",
    "git stash -u -m 'a b'": "/p staged+unstaged+untracked",
    "git stash push -k -- a": "/p unstaged a",
    "git stash save my words": "/p staged+unstaged",
    "cd src && git restore . ; git -C ../lib stash": "/p/src unstaged .; /p/src/../lib staged+unstaged",
    "(cd /other; git stash); git stash": "/other staged+unstaged; /p staged+unstaged",
    "git restore ~/p/a": `/p unstaged ${homeDir()}/p/a`,
    'cd "$X"; git stash; cd /q; git stash': "/q staged+unstaged",
    "if true; then A=1 env B=2 git stash; fi": "/p staged+unstaged",
    "echo $(git stash)": "/p staged+unstaged",
    "bash -lc 'git stash'": "/p staged+unstaged",
  };
  expect(Object.fromEntries(Object.keys(table).map((script) => [script, reach(script)]))).toEqual(table);
});

test("the first word of a checkout is a branch if there is one, and otherwise a file if there is one", async () => {
  await using team = new Team();
  await commitFiles(team, "a", "docs/x");
  await git(team, "branch docs");
  const table = {
    "git checkout docs": "",
    "git checkout docs a": " staged+unstaged a",
    "git checkout -f docs": " staged+unstaged",
    "git checkout docs/": " unstaged docs/",
    "git checkout -f a": " unstaged a",
  };
  const read = (script: string) => [script, reach(script, team.project).replace(team.project, "")];
  expect(Object.fromEntries(Object.keys(table).map(read))).toEqual(table);
});

test("what is harmless, only text, or not understood is left alone", () => {
  const scripts = [
    ...[
      "git reset",
      "git reset --soft HEAD~1",
      "git reset --hard --help",
      "git checkout -b new main",
      "git switch main",
    ],
    ...[
      "git restore --staged .",
      "git restore -p .",
      "git clean",
      "git clean -fn",
      "git clean -fX",
      "git clean -f -e a",
    ],
    ...["git stash list", "git stash pop", "git stash $VERB", "git constructor stash", "git restore $FILES"],
    ...["echo git reset --hard", "git commit -m 'git reset --hard'", "# git stash", "cat <<EOF\ngit stash\nEOF"],
    ...["undo() { git reset --hard; }", "git reset --hard 'unclosed", "$GIT reset --hard", 'git -C "$D" stash'],
    ...["git --git-dir=/x reset --hard", "GIT_WORK_TREE=/x git reset --hard", "cd; git stash", "cd -; git stash"],
    `git stash #${"x".repeat(scriptCharactersMax)}`,
    `${"(".repeat(50_000)}git stash`,
  ];
  expect(scripts.filter((script) => reach(script) !== "")).toEqual([]);
});

test("a patch names every file that it adds, changes, deletes or moves, and no line of their text", () => {
  const lines = [
    "*** Begin Patch",
    "*** Add File: a b",
    "+*** Add File: text",
    "*** Update File: /x/old",
    "*** Move to: new",
  ];
  const patch = [...lines, "*** Delete File: gone", "*** Move File: from -> to", "*** End Patch"].join("\r\n");
  const paths = (command: string, isEditTool: boolean) =>
    editedPaths({ step: "tool", command, given: { command } }, isEditTool, "/p").map((it) => it.replaceAll("/./", "/"));
  expect(paths(patch, true).map((it) => it.replace("/./", "/"))).toEqual([
    "/p/a b",
    "/x/old",
    "/p/new",
    "/p/gone",
    "/p/from",
    "/p/to",
  ]);
  expect(paths(`cd 'my dir' && apply_patch <<'EOF'\n${patch}\nEOF`, false)[0]).toBe("/p/my dir/a b");
  expect(paths(`cat > notes.md <<'EOF'\n${patch}\nEOF`, false)).toEqual([]);
});
