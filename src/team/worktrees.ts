/** A git worktree and a branch for an agent. */
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { BelayError, errorMessage, orUndefined, UsageError } from "../errors.ts";
import { runWithin } from "../process/run-within.ts";
import { headOf, uncommitted, withGit } from "../project/git.ts";
import { gitFolder, repositoryOf } from "../project/repository.ts";
import { exists, realPath } from "../runtime/files.ts";

/** A checkout may fetch large files. */
const gitMsMax = 10 * 60_000;

/** Under the project, so that the trust which hosts have been given in it covers them. */
export const worktreeOf = (root: string, name: string) => `${root}/.belay/worktrees/${name.toLowerCase()}`;

const branchFor = (name: string) => `belay/${name.toLowerCase()}`;

/** Only a checkout runs the repository's hooks and filters. Nothing else that is run here reads a file's content. */
async function git(folder: string, args: string[], { checkout = false } = {}) {
  const inert = checkout ? [] : ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
  const env = checkout ? {} : { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };
  const options = { cwd: folder, env, stdin: "ignore", timeout: gitMsMax, reject: false } as const;
  const { failed, stdout, stderr, shortMessage } = await runWithin("git", [...inert, ...args], options);
  return { stdout, problem: failed ? `git: ${stderr?.split("\n").findLast(Boolean) ?? shortMessage}` : undefined };
}

/** Where the agent will work: the place in its own worktree that `folder` has in this one. It makes nothing. */
export async function planWorktree(folder: string, name: string) {
  const project = repositoryOf(folder);
  if (!project) {
    throw new UsageError(`${name} cannot have a worktree, since ${folder} is in no git repository`, {
      hint: "run git init and make a commit, or do without a worktree",
    });
  }
  const branch = branchFor(name);
  if (/^belay\/\.|\.\.|\.$|\.lock$/.test(branch)) {
    throw new UsageError(`git allows no branch named ${branch}`, { hint: "give the agent another name" });
  }
  const head = await headOf(folder);
  if (!head) throw new BelayError(`git cannot read ${folder}`, { hint: "see whether git status works there" });
  if (!head.commit) {
    throw new UsageError(`${name} cannot have a worktree, since ${project.worktree} has no commit yet`, {
      hint: "make one: git commit --allow-empty -m Start",
    });
  }
  const { root } = project;
  const path = worktreeOf(root, name);
  return { root, path, branch, commit: head.commit, cwd: resolve(path, relative(project.worktree, folder)) };
}

export type Worktree = Awaited<ReturnType<typeof planWorktree>>;

/** Makes it, unless it is there. A branch that is there keeps its commits. */
export async function ensureWorktree({ root, path, branch, commit, cwd }: Worktree): Promise<void> {
  const parent = dirname(path);
  // Agents write here, and a link could lead anywhere.
  const link = [dirname(parent), parent, path].find((folder) => (realPath(folder) ?? folder) !== folder);
  if (link) throw new BelayError(`${link} is a symbolic link, which Belay does not follow`, { hint: "remove it" });
  const found = repositoryOf(path);
  if (found?.worktree !== path || found.root !== root) {
    mkdirSync(parent, { recursive: true });
    orUndefined(() => writeFileSync(`${parent}/.gitignore`, "*\n", { flag: "wx" }));
    // Git still lists one whose folder was deleted.
    if (!exists(path)) await git(root, ["worktree", "remove", "--force", path]);
    const isNew = (await git(root, ["show-ref", "--verify", `refs/heads/${branch}`])).problem;
    const args = isNew ? ["-b", branch, path, commit] : [path, branch];
    const { problem } = await git(root, ["worktree", "add", "--quiet", ...args], { checkout: true });
    if (problem) {
      const elsewhere = /already (checked out|used by)/.test(problem);
      const hint = elsewhere ? `switch that checkout away from ${branch}` : "See: git worktree list";
      throw new BelayError(`the worktree for ${branch} was not made: ${problem}`, { hint });
    }
  }
  // Git keeps no folder that has no committed file.
  mkdirSync(cwd, { recursive: true });
}

/** All that a commit in it writes outside it. Neither `hooks/` nor `config` is among them. */
export function foldersOfCommit({ path }: Worktree): string[] {
  const own = gitFolder(path) ?? "";
  const common = dirname(dirname(own));
  return [own, ...["objects", "refs/heads/belay", "logs/refs/heads/belay"].map((it) => `${common}/${it}`)];
}

/** What git keeps in its own folder for a worktree, where no status shows it: an autostash, or a submodule's commits. */
const keptByGit = {
  "rebase-merge": "a rebase is under way in it",
  "rebase-apply": "a rebase or git am is under way in it",
  MERGE_HEAD: "a merge is under way in it",
  sequencer: "a cherry-pick or a revert is under way in it",
  modules: "it has the repository of a submodule",
};

/** What removing it would lose, if anything. */
async function workIn(root: string, path: string): Promise<string | undefined> {
  const kept = Object.entries(keptByGit).find(([name]) => exists(`${gitFolder(path)}/${name}`));
  if (kept) return kept[1];
  const [main, own] = await Promise.all([headOf(root), headOf(path)]);
  if (!main?.commit || !own?.commit) return "git cannot read its commit";
  const range = `${main.commit}..${own.commit}`;
  return withGit(path, async (read) => {
    const [changed] = await uncommitted(read, { untracked: "normal" });
    if (changed) return `it has uncommitted changes, such as ${changed.path}`;
    const listed = async (...flags: string[]) => (await read(["ls-files", "-z", ...flags])).split("\0").filter(Boolean);
    const [ignored] = await listed("--others", "--directory", "--no-empty-directory");
    if (ignored) return `it holds ignored files, such as ${ignored}`;
    for (const line of await listed("-v", "--stage")) {
      const file = line.slice(line.indexOf("\t") + 1);
      if (!line.startsWith("H") && exists(`${path}/${file}`)) return `git was told to overlook changes to ${file}`;
      if (line.startsWith("H 160000") && readdirSync(`${path}/${file}`).length > 0)
        return `it has the submodule ${file}`;
    }
    const unmerged = await read(["rev-list", "--max-count=1", range]);
    return unmerged ? `it has commits that are not merged into ${main.branch ?? "the main checkout"}` : undefined;
  });
}

/** Removes it and its branch if that loses nothing. Otherwise gives why it stays. */
export async function removeWorktree(root: string, name: string): Promise<string | undefined> {
  const path = worktreeOf(root, name);
  const found = realPath(path) === path ? repositoryOf(path) : undefined;
  if (found?.worktree !== path || found.root !== root) return "it is not a worktree of this repository";
  const work = await workIn(root, path).catch(errorMessage);
  if (work) return work;
  // Without --force, git would look for changes itself, and run the repository's filters to do so.
  const { problem } = await git(root, ["worktree", "remove", "--force", path]);
  // This refuses a branch that is not merged, which then stays for the next worktree.
  if (!problem) await git(root, ["branch", "--delete", branchFor(name)]);
  return problem;
}
