import { oneLine } from "../../text/escape.ts";
import { table } from "../../text/table.ts";
import { ago } from "../../time.ts";
import type { FileEntry } from "./manage.ts";
import { covers } from "./paths.ts";
import { listed } from "./wording.ts";

/** For a line of `status NAME`. */
const pathsInLineMax = 8;

/** The paths that are being changed in more than one worktree. */
function meetings(files: FileEntry[]): string[] {
  const held = files.filter(({ how }) => how === "held");
  return [...Map.groupBy(files, ({ path }) => path)].flatMap(([path, same]) => {
    const all = [...same, ...held.filter((hold) => covers(hold.path, path))];
    if (new Set(all.map(({ dir }) => dir)).size < 2) return [];
    return oneLine(`  ${path}: ${[...new Set(all.map(({ name }) => name))].join(", ")}`);
  });
}

/** `inProject`: they are all of one repository, so a path in two worktrees is one file. */
export function formatFiles(files: FileEntry[], inProject: boolean): string {
  if (files.length === 0) return "Nobody is editing or holding a file here.";
  const rows = files.map(({ path, name, how, task, since, dir }) => [
    path,
    name,
    task ? `${how} for ${task}` : how,
    ago(Date.parse(since)),
    dir ?? "-",
  ]);
  const meeting = inProject ? meetings(files) : [];
  const ahead = meeting.length > 0 ? ["", "Branches will meet in:", ...meeting] : [];
  return [table(["PATH", "NAME", "HOW", "SINCE", "WORKTREE"], rows), ...ahead].join("\n");
}

/** `editing a.ts, b.ts; holding docs`, or nothing. */
export function filesLine(files: FileEntry[]): string {
  const part = (verb: string, wanted: FileEntry["how"]) => {
    const paths = files.filter(({ how }) => how === wanted).map(({ path }) => path);
    return paths.length > 0 ? [`${verb} ${listed(paths, pathsInLineMax)}`] : [];
  };
  return [...part("editing", "edited"), ...part("holding", "held")].join("; ");
}
