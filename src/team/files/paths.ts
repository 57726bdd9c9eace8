/** Paths as the guard compares them: from the top of a worktree, which is itself ".". */
import { expandHome } from "../../paths.ts";
import { isInside, type Project, repositoryOf } from "../../project/repository.ts";
import { readLink, realPath } from "../../runtime/files.ts";

/** As many as Linux follows. */
const linksMax = 40;

export interface ProjectFile extends Project {
  path: string;
}

/** Whether `path` is that file, or is in that folder. */
export const covers = (outer: string, path: string): boolean => outer === "." || isInside(path, outer);

export const overlap = (a: string, b: string): boolean => covers(a, b) || covers(b, a);

/** Every path that covers this one. */
export function coverers(path: string): string[] {
  const parts = path.split("/");
  return [".", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
}

export function absolute(typed: string, folder: string): string {
  const path = expandHome(typed);
  return path.startsWith("/") ? path : `${folder}/${path}`;
}

/** By its spelling alone, with no look at the disk. Undefined if it is outside the worktree. */
export function within(worktree: string, full: string): string | undefined {
  const parts: string[] = [];
  for (const part of full.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  const plain = `/${parts.join("/")}`;
  return isInside(plain, worktree) ? plain.slice(worktree.length).replace(/^\//, "") || "." : undefined;
}

/** Where a write would land, with every link followed. The file and its folders need not exist yet. */
function destination(full: string, links = 0): string {
  const real = realPath(full || "/");
  if (real) return real;
  const cut = full.lastIndexOf("/");
  const [folder, name] = [destination(full.slice(0, cut), links), full.slice(cut + 1)];
  if (name === "" || name === ".") return folder;
  if (name === "..") return folder.slice(0, folder.lastIndexOf("/")) || "/";
  const target = links < linksMax && readLink(`${folder}/${name}`);
  return target ? destination(absolute(target, folder), links + 1) : `${folder === "/" ? "" : folder}/${name}`;
}

/** The one name of a file, however it is spelt. Undefined if it is in no repository, and not in the agent's `own` project. */
export function locate(full: string, own: Project): ProjectFile | undefined {
  const real = destination(full);
  const { root, worktree } = repositoryOf(real.slice(0, real.lastIndexOf("/")) || "/") ?? own;
  const path = within(worktree, real);
  return path && path !== "." ? { root, worktree, path } : undefined;
}
