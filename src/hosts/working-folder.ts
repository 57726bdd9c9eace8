/** Where another process works. */
import { resolve } from "node:path";
import { readCwd } from "../process/read.ts";
import { realPath } from "../runtime/files.ts";
import { hosts } from "./hosts.ts";
import type { HostName } from "./profile.ts";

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
  const named = hosts[host].process.folder?.(args);
  return cwd === undefined ? undefined : [(named && folderOf(pid, named)) || cwd, cwd];
}
