/** A command may fail only during a fault, and must then name that fault. */
import type { Failure, Fault, Ledger } from "../ledger.ts";
import { lapsingStopMs } from "./repeats.ts";

/** A server that was held up frees the names of watchers that left meanwhile within this. */
const releaseMs = 1000;

/** A watcher whose owner has died refuses to start, or is reaped by the next watcher before it notices by itself. */
export const orphaned = /owner.* is not running|^exit 143:$/;

function explains({ kind, process, from, until }: Fault, failure: Failure): boolean {
  const { text } = failure;
  const hindersRelease = kind === "fill disk" || kind.startsWith("stop");
  if (from > failure.until) return false;
  if (text.includes("already has a live watcher")) return hindersRelease && until + releaseMs >= failure.from;
  if (until < failure.from) return false;
  if (kind === "kill watcher's owner") return process === failure.process && orphaned.test(text);
  if (kind === "fill disk") return /is full|cannot reach the hub/.test(text);
  return kind.startsWith("stop") && until - from >= lapsingStopMs && /stayed locked|cannot reach the hub/.test(text);
}

export function unexplainedErrors({ failures, faults, processes }: Ledger): string[] {
  return failures
    .filter((failure) => !faults.some((fault) => explains(fault, failure)))
    .map(
      ({ process, until, text }) => `${processes[process]?.actor} at ${until.toFixed(0)} ms: ${JSON.stringify(text)}`,
    );
}
