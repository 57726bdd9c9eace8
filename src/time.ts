/** Belay's clock. A test moves it forward, in every process at once, by a file that holds the milliseconds skipped. */
import { env } from "./env.ts";
import { startTimer } from "./timer.ts";

const skipFile = env("BELAY_TEST_CLOCK");
const skipLookMs = 25;

/** Zero outside tests. */
export function skippedMs(): number {
  return skipFile ? Number(process.getBuiltinModule("node:fs").readFileSync(skipFile, "utf8")) : 0;
}

/** The time of day, in milliseconds since 1970. It can jump either way. */
export const wallMs = (): number => Date.now() + skippedMs();

/** ISO 8601. A sandbox can store any number, and one that is no date must not spoil a listing, so that shows as 1970. */
export function iso(epochMs: number): string;
export function iso(epochMs: number | null): string | null;
export function iso(epochMs: number | null): string | null {
  return epochMs === null ? null : (new Date(epochMs).toJSON() ?? new Date(0).toJSON());
}

export const wallIso = (): string => iso(wallMs());

/** For spans within one process. It never goes back. */
export const elapsedMs = (): number => performance.now() + skippedMs();

/** For a wait on what another process is doing right now, which no skip can hurry. */
export const realMs = (): number => performance.now();

/** The kernel stamps files by its own clock, which skips nothing. */
export const fileAgeMs = (modifiedAt: number): number => Date.now() - modifiedAt;

/** When each timer is due, so that a skip can fire it early. */
const dueAt = new Map<() => void, number>();

if (skipFile) {
  setInterval(() => {
    const now = elapsedMs();
    for (const [fire, at] of [...dueAt].sort((a, b) => a[1] - b[1])) if (at <= now && dueAt.has(fire)) fire();
  }, skipLookMs).unref();
}

/** Calls `action` after `delayMs`, however long that is. Gives a way to cancel. */
export function after(delayMs: number, action: () => void): () => void {
  if (!skipFile) return startTimer(delayMs, action);
  const cancel = () => {
    stop();
    dueAt.delete(fire);
  };
  const fire = () => {
    cancel();
    action();
  };
  const stop = startTimer(delayMs, fire);
  dueAt.set(fire, elapsedMs() + delayMs);
  return cancel;
}

/** Calls `action` again and again, each time after what `delayMs` then gives. Gives a way to cancel. */
export function repeatedly(delayMs: () => number, action: () => void): () => void {
  const tick = () => {
    cancel = after(delayMs(), tick);
    action();
  };
  let cancel = after(delayMs(), tick);
  return () => cancel();
}

/** Calls `action` every `periodMs`. Gives a way to cancel. */
export function every(periodMs: number, action: () => void): () => void {
  return repeatedly(() => periodMs, action);
}

/** Resolves after `delayMs`, or as soon as `signal` aborts. */
export function pause(delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const finish = () => {
      cancel();
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const cancel = after(delayMs, finish);
    signal?.addEventListener("abort", finish);
  });
}

/** The result of `work`, or of `late` once `delayMs` has passed. The work itself is not stopped. */
export function inTime<Result>(work: Promise<Result>, delayMs: number, late: () => Result): Promise<Result> {
  const { promise: due, resolve } = Promise.withResolvers<void>();
  return Promise.race([work, due.then(late)]).finally(after(delayMs, resolve));
}

export function ago(at: number): string {
  const seconds = Math.max(0, Math.round((wallMs() - at) / 1000));
  if (seconds < 120) return `${seconds}s ago`;
  if (seconds < 7200) return `${Math.round(seconds / 60)}m ago`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)}h ago` : `${Math.round(seconds / 86_400)}d ago`;
}

/** `job` for a timer to call: a call while the last is still under way does nothing. */
export function oneAtATime(job: () => Promise<void>): () => Promise<undefined> {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    try {
      await job();
    } finally {
      busy = false;
    }
  };
}
