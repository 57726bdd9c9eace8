import { readStatus } from "../../process/read.ts";
import { readText } from "../../runtime/files.ts";
import { isMac } from "../../runtime/libc.ts";
import { handlerOf, handlers, withHandler } from "../../runtime/signal-actions.ts";
import { signalNumbers } from "../../runtime/signals.ts";

/** The signals that the wrapper passes on. */
export const passedOn = {
  ...signalNumbers,
  SIGQUIT: 3,
  SIGUSR1: isMac ? 30 : 10,
  SIGUSR2: isMac ? 31 : 12,
  SIGALRM: 14,
  SIGTSTP: isMac ? 18 : 20,
  SIGWINCH: 28,
} as const;

export type Passed = keyof typeof passedOn;

/** SIGPIPE and SIGXFSZ, which the runtimes ignore for themselves, and two that glibc's spawn would leave ignored. */
export const runtimeIgnored = isMac ? [13, 25] : [13, 25, 32, 33];

const sigttou = 22;

/** Whether the parent is a script's shell that ignores the signal, and so handed that on. */
function scriptIgnores(number: number): boolean {
  const status = readText(`/proc/${process.ppid}/status`) ?? "";
  const ignored = Number.parseInt(/^SigIgn:\s*\w*(\w{8})$/m.exec(status)?.[1] ?? "0", 16);
  const ignores = (signal: number) => ((ignored >>> (signal - 1)) & 1) === 1;
  // An interactive shell ignores SIGTERM and SIGTTOU only for itself.
  return ignores(number) && !ignores(sigttou) && /^Name:\s*(\w{0,2}sh|.*\.sh)$/m.test(status);
}

/** The signals that this process was started ignoring. */
export function ignoredSignals(): Passed[] {
  return (Object.keys(passedOn) as Passed[]).filter((name) => {
    const handler = handlerOf(passedOn[name]);
    if (handler <= handlers.ignore || (name !== "SIGINT" && name !== "SIGTERM")) return handler === handlers.ignore;
    // On a terminal Bun has replaced these two. A script's `&` ignores SIGINT together with SIGQUIT.
    const background = name === "SIGINT" && handlerOf(passedOn.SIGQUIT) === handlers.ignore;
    return background || scriptIgnores(passedOn[name]);
  });
}

/** Whether this process is in the group that its terminal's keys signal. */
export function inForeground(): boolean {
  const status = readStatus(process.pid);
  return status !== undefined && status.pgid === status.foregroundPgid;
}

export function signalName(number: number): string {
  const names = Object.entries(process.getBuiltinModule("node:os").constants.signals);
  return names.find(([, value]) => value === number)?.[0] ?? `signal ${number}`;
}

/** Ignores some signals while `start` runs, for its child to inherit. */
export function ignoring<Result>(names: Passed[], start: () => Result): Result {
  const numbers = names.map((name) => passedOn[name]);
  return withHandler(numbers, handlers.ignore, start);
}
