/** What `task done` records of the repository that it runs in. */
import { countUncommitted, headOf } from "../../project/git.ts";
import { branchCharactersMax } from "./events.ts";
import type { Evidence } from "./task.ts";

/** Nothing outside a repository, or without git. */
export async function gatherEvidence(): Promise<Evidence | undefined> {
  const folder = process.cwd();
  const head = await headOf(folder);
  if (!head) return undefined;
  const branch = head.branch?.slice(0, branchCharactersMax).toWellFormed() ?? null;
  return { commit: head.commit, branch, uncommitted: (await countUncommitted(folder)) ?? null };
}
