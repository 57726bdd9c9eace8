/** What `belay files` and its subcommands do. */
import { digest } from "#runtime/digest";
import { localAgents } from "../../agents/local.ts";
import { allAgents } from "../../agents/record.ts";
import { errorHint, errorMessage, TooLargeError, UsageError } from "../../errors.ts";
import type { Actor, Hub } from "../../hub/hub.ts";
import { sameName } from "../../hub/names.ts";
import { log } from "../../log.ts";
import { type Project, repositoryOf } from "../../project/repository.ts";
import { isGuarded, projectOf, readProjects } from "../../setup/settings.ts";
import type { Database } from "../../store/database.ts";
import { openIfThere } from "../../store/existing.ts";
import { quoted } from "../../text/escape.ts";
import { iso, wallMs } from "../../time.ts";
import { currentEdits, currentHolds } from "./current.ts";
import { findEdits } from "./edits.ts";
import { holdCharactersMax, holdsPerNameMax } from "./holds.ts";
import * as operations from "./operations.ts";
import { absolute, covers, overlap, within } from "./paths.ts";
import { guardMode } from "./setting.ts";
import { taken } from "./wording.ts";

/** What `files` prints under `--json`. */
export interface FileEntry {
  path: string;
  name: string;
  how: "edited" | "held";
  /** Null for a hold in a worktree that is not known here. */
  dir: string | null;
  since: string;
  task: string | null;
}

interface FileQuery {
  /** With none, every project's. */
  project?: Project;
  name?: string;
  /** Only what overlaps one of these. */
  paths?: string[];
}

/** From the top of the worktree, by their spelling alone. */
export function pathsIn({ worktree }: Project, typed: string[]): string[] {
  if (typed.length > holdsPerNameMax) {
    throw new TooLargeError(`at most ${holdsPerNameMax} paths can be given`, { hint: "give their folder instead" });
  }
  const paths = typed.map((one) => {
    if (one === "") throw new UsageError("a path is empty", { hint: 'for this folder, give "."' });
    const path = within(worktree, absolute(one, process.cwd()));
    if (path === undefined) {
      throw new UsageError(`${quoted(one)} is outside ${worktree}`, { hint: "run this in the file's own worktree" });
    }
    if (path.length <= holdCharactersMax) return path;
    throw new TooLargeError(`${quoted(one)} is over ${holdCharactersMax} characters`, {
      hint: "give a folder above it",
    });
  });
  return [...new Set(paths)];
}

/** Undefined for a folder that is in no repository, and is not set up. */
export function projectHere(): Project | undefined {
  const project = projectOf(process.cwd());
  return repositoryOf(project.worktree) || readProjects()[project.root] ? project : undefined;
}

async function editEntries(hub: Hub, db: Database, { project, name, paths }: FileQuery): Promise<FileEntry[]> {
  const where = "(?1 IS NULL OR root = ?1) AND (?2 IS NULL OR name = ?2)";
  const noted = findEdits(db, where, project?.root ?? null, name ?? null).filter(
    ({ path }) => paths?.some((outer) => covers(outer, path)) ?? true,
  );
  if (noted.length === 0) return [];
  const edits = await currentEdits(db, noted, (await hub.call(operations.releases, {})).releases).catch(
    async (error) => {
      await log.warn(`some of these files may be free by now, since ${errorMessage(error)}`, errorHint(error));
      return noted;
    },
  );
  return edits.map(({ path, name, worktree, since }) => ({
    path,
    name,
    how: "edited",
    dir: worktree,
    since: iso(since),
    task: null,
  }));
}

async function holdEntries(hub: Hub, db: Database | undefined, query: FileQuery): Promise<FileEntry[]> {
  const { project, name, paths } = query;
  const found = (await hub.call(operations.holds, {})).holds.filter(
    (hold) =>
      (!project || hold.project === digest(project.root)) &&
      sameName(hold.name, name ?? hold.name) &&
      (paths?.some((path) => overlap(path, hold.path)) ?? true),
  );
  if (found.length === 0) return [];
  const agentsIn = (db ? allAgents(db) : []).flatMap(({ dir }) => (dir ? projectOf(dir).worktree : []));
  const known = [...agentsIn, ...Object.keys(readProjects()), ...(project ? [project.root, project.worktree] : [])];
  const folders = new Map(known.map((folder) => [digest(folder), folder]));
  return currentHolds(db, found).map(({ path, name, worktree, since, task }) => ({
    path,
    name,
    how: "held",
    dir: folders.get(worktree) ?? null,
    since: iso(since),
    task,
  }));
}

/** `partial`: the private store cannot be read, as in a sandbox, so there are only holds. */
export async function listFiles(hub: Hub, query: FileQuery): Promise<{ files: FileEntry[]; partial: boolean }> {
  const opened = await openIfThere().catch(() => null);
  const db = opened ?? undefined;
  try {
    const files = [...(await holdEntries(hub, db, query)), ...(db ? await editEntries(hub, db, query) : [])];
    const order = ({ path, since }: FileEntry) => `${path}\0${since}`;
    return { files: files.sort((a, b) => (order(a) < order(b) ? -1 : 1)), partial: opened === null };
  } finally {
    db?.close();
  }
}

/** In this worktree, and at or under these paths. */
async function filesUnder(hub: Hub, project: Project, paths: string[]): Promise<FileEntry[]> {
  const { files } = await listFiles(hub, { project, paths });
  return files.filter(({ dir, path }) => dir === project.worktree && paths.some((outer) => covers(outer, path)));
}

export async function holdFiles(hub: Hub, me: Actor, typed: string[], task?: string): Promise<FileEntry[]> {
  const project = projectOf(process.cwd());
  const paths = pathsIn(project, typed);
  // First, since it publishes any death that it finds.
  const awaited = (await localAgents()).filter(({ willRestart }) => willRestart).map(({ name }) => name);
  const under = await filesUnder(hub, project, paths);
  const own = new Set(under.filter(({ name }) => sameName(name, me.name)).map(({ path }) => path));
  const edited = under.filter(({ how, path }) => how === "edited" && !own.has(path));
  if (edited.length > 0) throw taken(edited);
  const request = { project: digest(project.root), worktree: digest(project.worktree), paths, task, awaited };
  const { holds } = await hub.call(operations.hold, request, me);
  if ((await guardMode(isGuarded(project))) === "off") {
    await log.warn("the guard is off in this project, so a hold stops no edit", "See: belay doctor");
  }
  return holds.map(({ path, name, since, task }) => ({
    path,
    name,
    how: "held",
    dir: project.worktree,
    since: iso(since),
    task,
  }));
}

/** Gives what it freed, as far as that can be seen from here. */
export async function releaseFiles(hub: Hub, me: Actor, typed: string[]): Promise<FileEntry[]> {
  const project = projectOf(process.cwd());
  const paths = pathsIn(project, typed);
  const before = await filesUnder(hub, project, paths);
  const editors = [...new Set(before.filter(({ how }) => how === "edited").map(({ name }) => name))];
  const request = { worktree: digest(project.worktree), paths, at: wallMs(), editors };
  const { person } = await hub.call(operations.release, request, me);
  const freed = before.filter(({ name }) => person || sameName(name, me.name));
  // Naming a folder means "whatever I have there", and naming a file means that file.
  const others = before.filter(({ path }) => paths.includes(path));
  if (freed.length === 0 && others.length > 0) throw taken(others);
  // A hub remembers only so many releases, so the edits are forgotten now where that can be done.
  if (freed.length > 0) await filesUnder(hub, project, paths);
  return freed;
}
