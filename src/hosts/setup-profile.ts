import type { Entry, FormatName } from "../edit/entries.ts";
import type { Project } from "../project/repository.ts";
import type { Mode } from "./profile.ts";

/** In every file that is Belay's alone. One without it is never overwritten or deleted. */
export const ownMark = "Written by `belay setup`";

/** A file of the host's, to which Belay adds entries. */
export interface SharedFile {
  path: string;
  /** What Belay puts there, in a few words. */
  what: string;
  format: FormatName;
  entries: Entry[];
}

export interface OwnFile {
  path: string;
  what: string;
  text: string;
}

export interface SetupContext {
  project: Project;
  mode: Mode;
  /** The hub is reached over HTTP. */
  remote: boolean;
}

/** Something that only the user can settle. A `fault` stops mail for certain; anything else only may. */
export interface Caveat {
  detail: string;
  fix: string;
  fault?: boolean;
}

/** How Belay is installed into a host. */
export interface SetupProfile {
  /** As its makers write it. */
  title: string;
  /** The folder of its user-level settings. */
  home(): string;
  /** A file outside the project is shared by all projects, so what goes in it must not depend on this one. */
  files(context: SetupContext): (SharedFile | OwnFile)[] | Promise<(SharedFile | OwnFile)[]>;
  caveats(context: SetupContext): Caveat[] | Promise<Caveat[]>;
  /** The arguments that it lacks for its sandbox to write these folders of git's. None if it has no such sandbox. */
  grantsFor?(folders: string[], args: readonly string[]): string[];
}
