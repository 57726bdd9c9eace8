import { orUndefined } from "../errors.ts";
import { homeDir } from "../paths.ts";
import { exists, fileLimits, readText, realPath } from "../runtime/files.ts";

export interface Project {
  /** The real path that stands for the project: a repository's main worktree, or a plain folder. */
  root: string;
  /** The top of the worktree that holds the folder asked about. */
  worktree: string;
}

export function isInside(path: string, folder: string): boolean {
  return folder === "/" || `${path}/`.startsWith(`${folder}/`);
}

function parentOf(folder: string): string {
  return folder.slice(0, folder.lastIndexOf("/")) || "/";
}

export function* selfAndAncestors(folder: string): Generator<string> {
  for (let at = folder; at !== "/"; at = parentOf(at)) yield at;
  yield "/";
}

/** Where one of git's one-line files points. */
function pointer(folder: string, file: string): string | undefined {
  try {
    const target = readText(`${folder}/${file}`)
      ?.replace(/^gitdir: /, "")
      .replace(/[\r\n]+$/, "");
    return target ? realPath(target.startsWith("/") ? target : `${folder}/${target}`) : undefined;
  } catch {
    // A folder, as `.git` usually is, points nowhere.
    return undefined;
  }
}

function mainWorktree(worktree: string): string {
  const own = pointer(worktree, ".git");
  const common = own && pointer(own, "commondir");
  if (!own || !common) return worktree;
  // Any folder can claim to belong to a repository, and so to its settings. The repository must agree.
  if (parentOf(own) !== `${common}/worktrees` || pointer(own, "gitdir") !== `${worktree}/.git`) return worktree;
  return common.endsWith("/.git") ? parentOf(common) : common;
}

/** Git's own folder for a main worktree, which a submodule keeps elsewhere. */
export function gitFolder(root: string): string | undefined {
  const folder = pointer(root, ".git") ?? `${root}/.git`;
  return exists(`${folder}/HEAD`) ? folder : undefined;
}

/** `.git` is a file, or a folder with a HEAD. Codex's sandbox leaves empty ones wherever it may write. */
function isWorktree(folder: string): boolean {
  return exists(`${folder}/.git`) && (exists(`${folder}/.git/HEAD`) || !exists(`${folder}/.git/.`));
}

/** The repository that holds `folder`, if one does. */
export function repositoryOf(folder: string): Project | undefined {
  const home = realPath(homeDir());
  for (const worktree of selfAndAncestors(folder)) {
    // A repository of dotfiles does not make one project of everything in the home folder.
    if (worktree === home) break;
    if (isWorktree(worktree)) return { root: mainWorktree(worktree), worktree };
  }
  return undefined;
}

/** The branch that is checked out where `folder` is, if one is. Git is not run, since agents can write its config. */
export function branchOf(folder: string): string | undefined {
  const worktree = repositoryOf(folder)?.worktree;
  const own = worktree && gitFolder(worktree);
  const head = own && orUndefined(() => readText(`${own}/HEAD`, { bytesMax: 4096, waitMs: 0 }));
  // A repository that keeps its refs in a table has only `.invalid` here.
  return /^ref: refs\/heads\/([^.\s]\S*)\s*$/.exec(head ?? "")?.[1];
}

/** The commit that a worktree is on, or that `branch` is, if its refs are plain files. It is read as `branchOf` is. */
export function commitOf(worktree: string, branch?: string): string | undefined {
  const own = gitFolder(worktree);
  if (!own) return undefined;
  const read = (file: string) => orUndefined(() => readText(file, { ...fileLimits, waitMs: 0 })) ?? "";
  const head = read(`${own}/HEAD`);
  const ref = branch ? `refs/heads/${branch}` : /^ref: (refs\/\S+)/.exec(head)?.[1];
  const common = pointer(own, "commondir") ?? own;
  const packed = () =>
    read(`${common}/packed-refs`)
      .split("\n")
      .find((line) => line.endsWith(` ${ref}`));
  return /^[0-9a-f]{40,64}\b/.exec(ref ? read(`${common}/${ref}`) || packed() || "" : head)?.[0];
}

/** A folder inside the project fits. So does one above it, but only within the same repository. */
export function fitsProject(folder: string, project: string): boolean {
  if (folder === project) return true;
  const inside = isInside(folder, project);
  if (!inside && !isInside(project, folder)) return false;
  const worktree = repositoryOf(folder)?.worktree;
  return worktree === repositoryOf(project)?.worktree && (inside || worktree !== undefined);
}
