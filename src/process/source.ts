/** What the system says about processes. `proc.ts` answers on Linux and `ps.ts` on macOS. */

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
  /** It is a copy of its parent that has executed nothing, such as a subshell. Only Linux says. */
  forked?: boolean;
}

export interface CommandLine {
  /** Empty for a kernel thread or a zombie. */
  argv: readonly string[];
  /** The words were split from text at spaces, so one argument may have become several. */
  inexact?: boolean;
}

export type Process = Status & CommandLine;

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
  /** Whether this is a sandbox's PID namespace, whose first process was started from outside it. */
  sandboxed(): boolean;
  /** False for a process inside a container or sandbox below this one, and where that cannot be told. */
  sharesNamespace(pid: number): boolean;
  uid(pid: number): number | undefined;
  cwd(pid: number): string | undefined;
  openFiles(pid: number): string[] | undefined;
  environ(pid: number): Map<string, string> | undefined;
}
