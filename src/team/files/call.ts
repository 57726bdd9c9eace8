/** The files that a tool call would change, from the fields that hosts give them. */
import type { Hooked } from "../../agents/record.ts";
import type { HookInput } from "../../hosts/hook-profile.ts";
import type { Hub } from "../../hub/hub.ts";
import type { Project } from "../../project/repository.ts";
import type { Database } from "../../store/database.ts";
import { absolute } from "./paths.ts";

/** One tool call of one agent. */
export interface Guarded {
  db: Database;
  connect(): Promise<Hub>;
  agent: Hooked;
  project: Project;
  mode: "warn" | "stop";
  input: HookInput;
  isEditTool: boolean;
  /** Keeps the reason that something could not be checked, and gives nothing. */
  excuse(error: unknown): Promise<undefined>;
}

/** No system opens a longer one. */
const pathCharactersMax = 4096;

/** Of one patch. Each costs a look at the disk, and the agent waits. */
export const patchFilesMax = 1000;

const header = /^[ \t]*\*\*\* ?(Add File|Update File|Delete File|Move to|Move File):(.*)/gm;

/** Codex takes a patch through the shell too, after at most one `cd`. */
const shellPatch = /^\s*(?:cd +(?:'([^']*)'|"([^"]*)"|([^\s&]+)) *&&\s*)?apply_?patch\b/;

const texts = (...values: unknown[]) => values.filter((value): value is string => typeof value === "string" && !!value);

function pathsIn(patch: string): string[] {
  return Array.from(patch.matchAll(header)).flatMap(([, kind, named = ""]) =>
    (kind === "Move File" ? named.split("->") : [named]).map((path) => path.trim()),
  );
}

/** Where a call runs, which a shell tool may be told. */
export function folderOf({ given }: HookInput, cwd: string): string {
  const { workdir, dir_path } = Object(given);
  return absolute(texts(workdir, dir_path)[0] ?? ".", cwd);
}

/** Full paths, as they were spelt. Both ends of a rename count. */
export function editedPaths(input: HookInput, isEditTool: boolean, cwd: string): string[] {
  const { file_path, notebook_path, path, command, patch } = Object(input.given);
  const shell = isEditTool ? null : shellPatch.exec(input.command ?? "");
  if (!isEditTool && !shell) return [];
  const folder = absolute(texts(...(shell?.slice(1) ?? []))[0] ?? ".", folderOf(input, cwd));
  const typed = [...texts(file_path, notebook_path, path), ...texts(command, patch).flatMap(pathsIn)];
  return [...new Set(typed)]
    .filter((one) => one !== "" && one.length <= pathCharactersMax && !one.includes("\0"))
    .slice(0, patchFilesMax)
    .map((one) => absolute(one, folder));
}
