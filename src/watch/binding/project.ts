/** Which folders count as one project when looking for an agent or an orphan. */
import { resolve } from "node:path";
import { hostProcesses } from "../../hosts/processes.ts";
import type { HostName } from "../../hosts/profile.ts";
import { readCwd } from "../../process/read.ts";
import { realPath } from "../../runtime/files.ts";
import { repositoryOf } from "../../setup/project.ts";

/** The real path of `folder` as that process means it. Undefined if that depends on a working folder that is hidden. */
export function folderOf(pid: number, folder = "."): string | undefined {
  const base = folder.startsWith("/") ? "/" : readCwd(pid)?.replace(/ \(deleted\)$/, "");
  if (base === undefined) return undefined;
  const path = resolve(base, folder);
  return realPath(path) ?? path;
}

/** Where an agent may be working: some hosts move to the folder that a flag names, and some stay. */
export function agentFolders(host: HostName, pid: number, args: readonly string[]): string[] | undefined {
  const cwd = folderOf(pid);
  const named = hostProcesses[host].folder?.(args);
  return cwd === undefined ? undefined : [(named && folderOf(pid, named)) || cwd, cwd];
}

export function isWithin(folder: string, outer: string): boolean {
  return folder === outer || folder.startsWith(outer === "/" ? "/" : `${outer}/`);
}

/** A folder inside the project fits. So does one above it, but only within the same repository. */
export function fitsProject(folder: string, project: string): boolean {
  if (folder === project) return true;
  const inside = isWithin(folder, project);
  if (!inside && !isWithin(project, folder)) return false;
  const worktree = repositoryOf(folder)?.worktree;
  return worktree === repositoryOf(project)?.worktree && (inside || worktree !== undefined);
}
