/** A command may fail only during a fault, and must then name that fault. */
import type { Failure, Fault, Ledger, Lifetime } from "../ledger.ts";
import { lapsingStopMs } from "./repeats.ts";

/** A server that was held up frees the names of watchers that left meanwhile within this. */
const releaseMs = 1000;

/** A watcher whose owner has died refuses to start, or is reaped by the next watcher before it notices by itself. */
export const orphaned = /owner.* is not running|^exit 143:$/;

/** A task that a worker holds, or its take, may not be in the next store. */
const replaced = /was deleted or replaced|cannot reach the hub|no task has the id|only its asker/;

/** Until the team is enrolled again, a fresh store knows no name. */
const startedAfresh = /write-ahead log is still there|nobody is named/;

function explains({ kind, process, from, until }: Fault, failure: Failure, { from: started }: Lifetime): boolean {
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
  return kind.startsWith("stop") && until - from >= lapsingStopMs && /stayed locked|cannot reach the hub/.test(text);
}

export function unexplainedErrors({ failures, faults, processes }: Ledger): string[] {
  return failures
    .filter((failure) => !faults.some((fault) => explains(fault, failure, processes[failure.process] as Lifetime)))
    .map(({ process, from, until, text }) => {
      const during = faults.filter((fault) => fault.from <= until && from <= fault.until).map(({ kind }) => kind);
      const when = `at ${until.toFixed(0)} ms, during ${during.join(", ") || "no fault"}`;
      return `${processes[process]?.actor} ${when}: ${JSON.stringify(text)}`;
    });
}
