import type { Word } from "../process/match.ts";
import type { Process } from "../process/source.ts";

/**
 * `session`: runs a conversation. `daemon`: runs many, so its pid and environment tell none of them apart.
 * `tool`: the host's program doing something else, such as `codex queue`.
 */
export type Role = "session" | "daemon" | "tool";

/** How a host shows in the process table. `args` are the words after its program. */
export interface ProcessProfile {
  /** Its executables and scripts, as the matcher takes them. */
  program: readonly Word[];
  /**
   * For a host that hides its command line, under a name that proves nothing: the one that it has told its hook. A
   * process that has told none is not this host.
   */
  commandLine?(process: Process): string[] | undefined;
  role(args: readonly string[]): Role;
  /** The variable that gives a command or a hook its session's id. */
  sessionVariable?: string;
  /** A variable that it sets for its commands, where they get no session id. */
  commandVariable?: string;
  /** The variable that gives a command the agent's pid, which is only a label inside a sandbox. */
  pidVariable?: string;
  /** The folder that these arguments tell it to work in, if not the one it was started in. */
  folder?(args: readonly string[]): string | undefined;
  /** The session that these arguments name. It is stale once the user switches conversation. */
  resumeId(args: readonly string[]): string | undefined;
  /** The folder whose entries are a project's sessions, and the id that an entry's name gives. */
  sessions?: { folder(project: string): string; id(entry: string, isFolder: boolean): string | undefined };
  /** Whether it acts without asking for permission. */
  unattended(args: readonly string[]): boolean;
  /** Whether it runs with no screen for a person. `piped`: its input or output is known to be no terminal. */
  headless(args: readonly string[], piped?: boolean): boolean;
}

/** Hosts also resume by a title, an index or `latest`, none of which is an id. */
export function uuid(text: string | undefined): string | undefined {
  return text && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? text : undefined;
}

/** An id that is safe to show and to use as one word. */
export function plainId(text: string | undefined): string | undefined {
  return text && /^\w[\w.:-]{0,127}$/.test(text) ? text : undefined;
}
