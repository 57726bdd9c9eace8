import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { execa } from "execa";
import { orUndefined } from "../errors.ts";
import { mailDir, stateDir } from "../paths.ts";

/** Whether git has `file` in its index, where no ignore rule keeps a change out of the next commit. */
export async function isTracked(worktree: string, file: string): Promise<boolean> {
  // A repository's own config can name a program for git to run when it reads the index.
  const args = ["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", "--", file];
  return !(await execa("git", args, { cwd: worktree, stdio: "ignore", reject: false })).failed;
}

/** A large repository's status takes a few seconds, and a pipe in place of one of its files would take for ever. */
const gitMsMax = 10_000;

/** Its output, or nothing if it fails. */
async function git(folder: string, args: string[], env: Record<string, string> = {}): Promise<string | undefined> {
  const { failed, stdout } = await execa("git", args, {
    cwd: folder,
    env: { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "", ...env },
    stdio: ["ignore", "pipe", "ignore"],
    timeout: gitMsMax,
    reject: false,
  });
  return failed ? undefined : stdout;
}

/** Nothing outside a repository. Neither command reads the index or an object, so neither runs a program. */
export async function headOf(folder: string): Promise<{ commit: string | null; branch: string | null } | undefined> {
  const [commit = null, branch = null] = await Promise.all([
    git(folder, ["rev-parse", "--quiet", "--verify", "HEAD"]),
    git(folder, ["symbolic-ref", "--quiet", "HEAD"]),
  ]);
  return commit || branch ? { commit, branch: branch?.replace(/^refs\/heads\//, "") ?? null } : undefined;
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

/**
 * How many files are changed or untracked. `git status` runs the filters and monitors that a repository's config names,
 * so it is given a scratch repository that has the real one's index and objects, and none of its config or hooks.
 */
export async function countUncommitted(folder: string, commit: string | null): Promise<number | undefined> {
  const paths = ["index", "objects", "info/exclude"].flatMap((path) => ["--git-path", path]);
  const [found, settings = ""] = await Promise.all([
    git(folder, ["rev-parse", "--show-object-format", "--show-toplevel", ...paths]),
    git(folder, ["config", "--null", "--get-regexp", comparingKeys]),
  ]);
  const [format, ...places] = found?.split("\n") ?? [];
  const [top, index, objects, exclude] = places.map((path) => resolve(folder, path));
  const scratch = makeScratch();
  try {
    if (!scratch || !top || !index || !objects || !exclude || places.length > 4) return undefined;
    for (const name of ["refs", "info"]) mkdirSync(`${scratch}/${name}`);
    symlinkSync(exclude, `${scratch}/info/exclude`);
    writeFileSync(`${scratch}/HEAD`, `${commit ?? "ref: refs/heads/unborn"}\n`);
    const sha256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
    if (format === "sha256") writeFileSync(`${scratch}/config`, sha256);
    const flags = settings.split("\0").flatMap((setting) => (setting ? ["-c", setting.replace("\n", "=")] : []));
    const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all"];
    const changed = await git(top, [...flags, ...status], {
      GIT_DIR: scratch,
      GIT_COMMON_DIR: scratch,
      GIT_WORK_TREE: top,
      GIT_INDEX_FILE: index,
      GIT_OBJECT_DIRECTORY: objects,
      // The repository's attributes could choose among the user's own filters.
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
    });
    return changed?.split("\0").filter(Boolean).length;
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}
