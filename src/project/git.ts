import { execa } from "execa";

/** Whether git has `file` in its index, where no ignore rule keeps a change out of the next commit. */
export async function isTracked(worktree: string, file: string): Promise<boolean> {
  // A repository's own config can name a program for git to run when it reads the index.
  const args = ["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", "--", file];
  return !(await execa("git", args, { cwd: worktree, stdio: "ignore", reject: false })).failed;
}
