/** Keeps a Belay at `installedProgram()` that no agent can overwrite from its project. */
import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { join as shellJoin } from "shlex";
import { selfCommand } from "#runtime/self";
import { destination, replaceFile } from "../edit/disk.ts";
import { env } from "../env.ts";
import { RefusedError } from "../errors.ts";
import { installedProgram, mailDir, stateDir } from "../paths.ts";
import { findProgram, onPath } from "../process/find-program.ts";
import { isInside, type Project, repositoryOf } from "../project/repository.ts";
import { readLink, realPath } from "../runtime/files.ts";

interface ProgramChange {
  what: string;
  make(draft: string): void;
}

/** A folder such as `v22.1.0`, `node@22`, `4711_1700000` or Nix's `HASH-belay`, which goes with its version or its shell. */
const passingFolder = /\/(v?\d|[^/]*(\d\.\d|@\d)|[a-z\d]{32}-)[^/]*\//;

/** A copy is given its original's time, which spares reading both. */
function sameBytes(a: string, b: string): boolean {
  if (realPath(b) === undefined) return false;
  const [one, other] = [statSync(a), statSync(b)];
  if (one.size !== other.size) return false;
  return Math.abs(one.mtimeMs - other.mtimeMs) < 1 || readFileSync(a).equals(readFileSync(b));
}

function inProject(path: string, roots: string[]): boolean {
  const repository = repositoryOf(dirname(path))?.root;
  return roots.some((root) => isInside(path, root) || root === repository);
}

export function holdsState({ root, worktree }: Project): boolean {
  return [root, worktree].some((folder) => isInside(destination(stateDir()), folder));
}

/** Hosts keep approvals for all projects at once, so that of a plain `belay` cannot be left out of just this one. */
export function exposedOnPath({ root, worktree }: Project): { detail: string; fix: string }[] {
  const found = findProgram("belay", env("PATH"), worktree);
  const places = found ? [`${destination(dirname(found))}/belay`, destination(found)] : [];
  if (!places.some((place) => inProject(place, [root, worktree]))) return [];
  const detail = `belay on PATH is ${found}, which an agent here could overwrite, and most hosts run belay send unasked`;
  return [{ detail, fix: `start agents with a PATH that has ${dirname(installedProgram())} first` }];
}

function launcher(command: string[], roots: string[]): ProgramChange | undefined {
  const exposed = command.find((word) => word.startsWith("/") && inProject(word, roots));
  if (exposed) {
    throw new RefusedError(`hooks would run ${exposed}, which an agent in its project could overwrite`, {
      hint: "run setup from the built executable, which installs a copy of itself",
    });
  }
  const script = `#!/bin/sh\nexec ${shellJoin(command)} "$@"\n`;
  const path = installedProgram();
  const size = readLink(path) === undefined && statSync(path, { throwIfNoEntry: false })?.size;
  if (size === Buffer.byteLength(script) && readFileSync(path, "utf8") === script) return undefined;
  return { what: `a launcher for ${command.at(-1)}`, make: (draft) => writeFileSync(draft, script, { mode: 0o755 }) };
}

/** What it takes to bring the installed program up to date with this one. `roots` are the projects that agents write. */
export function programChange(roots: string[]): ProgramChange | undefined {
  const command = selfCommand();
  if (command.length > 1) return launcher(command, roots);
  const self = destination(command[0]);
  const path = installedProgram();
  const linked = readLink(path);
  // Sandboxes can write temporary folders, and a repository may have agents that Belay has not been told of.
  const writable = [...roots, "/tmp", tmpdir(), mailDir()].map((folder) => destination(folder));
  const isSafe = (file: string) => {
    const at = `${destination(dirname(file))}/belay`;
    if (passingFolder.test(file)) return false;
    return realPath(file) === self && [at, self].every((one) => !inProject(one, writable) && !repositoryOf(one));
  };
  const runs = realPath(path) === self || sameBytes(self, path);
  if (runs && statSync(path).mode & 0o100 && (linked === undefined || isSafe(linked))) return undefined;
  // A link to the one on PATH follows its upgrades.
  const stable = onPath("belay");
  if (stable && !runs && isSafe(stable)) {
    return { what: `a link to ${stable}`, make: (draft) => symlinkSync(stable, draft) };
  }
  return {
    what: `a copy of ${self}`,
    make(draft) {
      copyFileSync(self, draft, constants.COPYFILE_FICLONE);
      chmodSync(draft, 0o755);
      utimesSync(draft, new Date(), statSync(self).mtimeMs / 1000);
    },
  };
}

export function installProgram({ make }: ProgramChange): void {
  mkdirSync(dirname(installedProgram()), { recursive: true, mode: 0o700 });
  replaceFile(installedProgram(), make);
}
