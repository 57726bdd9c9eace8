import { errorHint, errorMessage } from "../errors.ts";
import { configFile } from "../paths.ts";
import { uncommitted, withGit } from "../project/git.ts";
import { repositoryOf } from "../project/repository.ts";
import { isGuarded, projectOf, readProjects } from "../setup/settings.ts";
import { guardMode } from "../team/files/setting.ts";
import { note, ok, type Verdict } from "./finding.ts";

/** Whether the file guard is on, and can ask git. A call that it could not check is in the hooks' log. */
export async function checkGuard(folder: string): Promise<Verdict[]> {
  const project = projectOf(folder);
  if (!readProjects()[project.root]) return [];
  const mode = await guardMode(isGuarded(project));
  if (mode === "off") {
    const chosen = (await guardMode(true)) === "off";
    return [
      chosen ? ok(`the file guard is off, as ${configFile()} says`) : note("the file guard is off", "belay setup"),
    ];
  }
  try {
    if (repositoryOf(project.worktree)) await withGit(project.worktree, (git) => uncommitted(git, { untracked: "no" }));
    return [ok(`the file guard is on, set to ${mode}`)];
  } catch (error) {
    return [
      note(`the file guard cannot tell what is committed, so edits go ahead: ${errorMessage(error)}`, errorHint(error)),
    ];
  }
}
