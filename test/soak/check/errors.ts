/** A command may fail only during a fault, and must then name that fault. */
import { type Failure, type Fault, type Ledger, overlap } from "../ledger.ts";
import { gaveUp, isLongStop } from "./repeats.ts";

/** A server that was held up frees the names of watchers that left meanwhile within this. */
const releaseMs = 1000;

/** A watcher whose owner has died refuses to start, or is reaped by the next watcher before it notices by itself. */
export const orphaned = /owner.* is not running|^exit 143:$/;

/** A task that a worker holds, or its take, may not be in the next store. */
const replaced = /was deleted or replaced|cannot reach the hub|no (task|message) has the id|only its asker/;

/** Until the team is enrolled again, a fresh store knows no name. */
const startedAfresh = /write-ahead log is still there|nobody is named/;

/** `started` is when the process that failed began. */
function explains(fault: Fault, failure: Omit<Failure, "process"> & { process?: number }, started: number): boolean {
  const { kind, process, from, until } = fault;
  const { text } = failure;
  const hindersRelease = kind === "fill disk" || kind.startsWith("stop");
  if (from > failure.until) return false;
  if (text.includes("already has a live watcher")) return hindersRelease && until + releaseMs >= failure.from;
  // A process keeps the token that it was started with.
  if (kind === "move store aside" && until >= started && text.includes("token")) return true;
  if (until < failure.from) return false;
  if (kind === "move store aside") return replaced.test(text) || startedAfresh.test(text);
  if (kind === "restore store") return replaced.test(text);
  if (kind === "kill watcher's owner") return process === failure.process && orphaned.test(text);
  if (kind === "fill disk") return /is full|cannot reach the hub/.test(text);
  return isLongStop(fault) && /stayed locked|cannot reach the hub/.test(text);
}

export function unexplainedErrors({ failures, hookFailures, faults, processes }: Ledger): string[] {
  const ofHooks = hookFailures.filter(({ text }) => !gaveUp.test(text)).map((it) => ({ ...it, process: undefined }));
  return [...failures, ...ofHooks].flatMap((failure) => {
    const { actor = "a hook", from = failure.from } = processes[failure.process ?? -1] ?? {};
    if (faults.some((fault) => explains(fault, failure, from))) return [];
    const during = faults.filter((fault) => overlap(fault, failure)).map(({ kind }) => kind);
    const when = `at ${failure.until.toFixed(0)} ms, during ${during.join(", ") || "no fault"}`;
    return `${actor} ${when}: ${JSON.stringify(failure.text)}`;
  });
}
