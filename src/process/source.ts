/** What the system says about processes. `proc.ts` answers on Linux and `sysctl.ts` on macOS. */

export interface Status {
  pid: number;
  /** 0 for the first process, and for one whose parent is outside this PID namespace. */
  ppid: number;
  state: "running" | "stopped" | "zombie";
  /** When it started, in the system's own unit. Only compare it. */
  start: number;
  /** Its process group, and the group that has its terminal (-1 without a terminal). */
  pgid: number;
  foregroundPgid: number;
  /** It is a copy of its parent that has executed nothing, such as a subshell. */
  forked?: boolean;
}

interface CommandLine {
  /** Empty for a kernel thread, a zombie, and on macOS another user's process. */
  argv: readonly string[];
}

export type Process = Status & CommandLine;

/** In place of a boot's id that could not be read. */
export const unknownBoot = "unknown";

/** Where a pid has its meaning. */
export interface Realm {
  boot: string;
  namespace: string;
}

/** Each answer is undefined if the process is gone or cannot be seen. None throws. */
export interface Source {
  realm(): Realm | undefined;
  status(pid: number): Status | undefined;
  process(pid: number): Process | undefined;
  /** `unreadable` counts those that are listed and alive, but closed to this user. */
  all(): { processes: Process[]; unreadable: number };
  /** Why this view leaves out processes of the machine, if it does. */
  blindSpot(): string | undefined;
  /** Whether this is a sandbox, which may hide the agent that started it. */
  sandboxed(): boolean;
  /** In a sandbox, the pid that stands in for that agent. */
  sandboxKeeper(): number;
  /** False for a process inside a container or sandbox below this one, and where that cannot be told. */
  sharesNamespace(pid: number): boolean;
  uid(pid: number): number | undefined;
  cwd(pid: number): string | undefined;
  openFiles(pid: number): string[] | undefined;
  executable(pid: number): string | undefined;
  environ(pid: number): Map<string, string> | undefined;
}

export function variablesOf(environment: string[]): Map<string, string> {
  const entries = environment.filter((entry) => entry.indexOf("=") > 0);
  return new Map(entries.map((entry) => [entry.slice(0, entry.indexOf("=")), entry.slice(entry.indexOf("=") + 1)]));
}
