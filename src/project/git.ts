/** Git, in a repository that agents write: nothing in its config, hooks or attributes gets run from here. */
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import { execa } from "execa";
import { BelayError, orUndefined } from "../errors.ts";
import { mailDir, stateDir } from "../paths.ts";
import { runWithin } from "../process/run-within.ts";
import { realMs } from "../time.ts";

/** Whether git has `file` in its index, where no ignore rule keeps a change out of the next commit. */
export async function isTracked(worktree: string, file: string): Promise<boolean> {
  // A repository's own config can name a program for git to run when it reads the index.
  const args = ["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", "--", file];
  return !(await execa("git", args, { cwd: worktree, stdio: "ignore", reject: false })).failed;
}

/** A large repository's status takes a few seconds, and a pipe in place of one of its files would take for ever. */
const gitMsMax = 10_000;

function run(folder: string, args: string[], env: Record<string, string> = {}, timeout = gitMsMax) {
  return runWithin("git", args, {
    cwd: folder,
    env: { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "", ...env },
    stdin: "ignore",
    timeout,
    reject: false,
  });
}

function outputOf({ failed, timedOut, stdout, stderr, code }: Awaited<ReturnType<typeof run>>): string {
  if (!failed) return stdout;
  const why = timedOut ? "it took too long" : stderr?.split("\n")[0] || `it could not be run (${code})`;
  throw new BelayError(`git failed: ${why}`, { hint: "see whether git status works there" });
}

/** Nothing outside a repository. Neither command reads the index or an object, so neither runs a program. */
export async function headOf(folder: string): Promise<{ commit: string | null; branch: string | null } | undefined> {
  const [commit, branch] = await Promise.all([
    run(folder, ["rev-parse", "--quiet", "--verify", "HEAD"]),
    run(folder, ["symbolic-ref", "--quiet", "HEAD"]),
  ]);
  if (commit.failed && branch.failed) return undefined;
  return { commit: commit.stdout || null, branch: branch.stdout.replace(/^refs\/heads\//, "") || null };
}

/** The settings that decide whether a file counts as changed. None names a program. */
const comparingKeys = "^core\\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|excludesfile)$";

/** Where no sandbox can write a config into it. Failing that, this is a sandbox, and any place will do. */
function makeScratch(): string | undefined {
  orUndefined(() => mkdirSync(stateDir(), { recursive: true, mode: 0o700 }));
  for (const parent of [stateDir(), tmpdir(), mailDir()]) {
    const scratch = orUndefined(() => mkdtempSync(`${parent}/belay-git-`));
    if (scratch) return scratch;
  }
  return undefined;
}

/** Runs a command that only reads, and gives its output. Of the refs it knows only HEAD, so name commits by their ids. */
export type Git = (args: string[], folder?: string) => Promise<string>;

/**
 * Lets `use` read the repository of `folder`, all within `limitMs`. Git runs the filters and monitors that a repository's
 * config names, so it is given a scratch repository that has the real one's index and objects, and none of its config
 * or hooks.
 */
export async function withGit<Result>(folder: string, use: (git: Git) => Promise<Result>, limitMs = gitMsMax) {
  const deadline = realMs() + limitMs;
  const inTime = (at: string, args: string[], env?: Record<string, string>) =>
    run(at, args, env, Math.max(1, Math.round(deadline - realMs())));
  const paths = ["index", "objects", "info/exclude"].flatMap((path) => ["--git-path", path]);
  const [found, head, settings] = await Promise.all([
    inTime(folder, ["rev-parse", "--show-object-format", "--show-toplevel", ...paths]),
    inTime(folder, ["rev-parse", "--quiet", "--verify", "HEAD"]),
    inTime(folder, ["config", "--null", "--get-regexp", comparingKeys]),
  ]);
  const [format, ...places] = outputOf(found).split("\n");
  const [top, index, objects, exclude] = places.map((path) => resolve(folder, path));
  if (!top || !index || !objects || !exclude || places.length > 4)
    throw new BelayError("git cannot be read in a folder that has a line break in its name");
  const scratch = makeScratch();
  if (!scratch) throw new BelayError("found no folder to write in, which reading git takes");
  try {
    for (const name of ["refs", "info"]) mkdirSync(`${scratch}/${name}`);
    symlinkSync(exclude, `${scratch}/info/exclude`);
    // Git looks for the rest of a split index in the repository's own folder.
    for (const name of readdirSync(dirname(index)).filter((it) => it.startsWith("sharedindex.")))
      symlinkSync(`${dirname(index)}/${name}`, `${scratch}/${name}`);
    writeFileSync(`${scratch}/HEAD`, `${head.stdout || "ref: refs/heads/unborn"}\n`);
    const sha256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
    if (format === "sha256") writeFileSync(`${scratch}/config`, sha256);
    const flags = settings.stdout.split("\0").flatMap((setting) => (setting ? ["-c", setting.replace("\n", "=")] : []));
    const env = {
      GIT_DIR: scratch,
      GIT_COMMON_DIR: scratch,
      GIT_WORK_TREE: top,
      GIT_INDEX_FILE: index,
      GIT_OBJECT_DIRECTORY: objects,
      // The repository's attributes could choose among the user's own filters.
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
    };
    return await use(async (args, at = top) => outputOf(await inTime(at, [...flags, ...args], env)));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

interface Uncommitted {
  /** From the top of the worktree. */
  path: string;
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
}

export interface StatusQuery {
  /** Git's own patterns, from `folder` or else from the top. With none, the whole worktree. */
  pathspecs?: string[];
  folder?: string;
  /** With `normal`, a folder with no tracked file is one entry, which ends in a slash. */
  untracked?: "all" | "normal" | "no";
}

export async function uncommitted(git: Git, query: StatusQuery = {}): Promise<Uncommitted[]> {
  const { pathspecs = [], folder, untracked = "all" } = query;
  const flags = ["--porcelain", "-z", "--no-renames", `--untracked-files=${untracked}`, "--ignore-submodules=all"];
  const entries = (await git(["status", ...flags, "--", ...pathspecs], folder)).split("\0").filter(Boolean);
  return entries.map((entry) => ({
    path: entry.slice(3),
    staged: /^[^ ?]/.test(entry),
    unstaged: /^.[^ ?]/.test(entry),
    untracked: entry.startsWith("??"),
  }));
}

/** How many files are changed or untracked, if git can say. */
export function countUncommitted(folder: string): Promise<number | undefined> {
  return withGit(folder, async (git) => (await uncommitted(git)).length).catch(() => undefined);
}
