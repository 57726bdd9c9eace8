/**
 * All waiting for a store's lock. SQLite's own wait would stop the process, timers and signals included, so a lock is
 * only ever tried, and the waiting is done here.
 */
import { resultCode } from "#runtime/sqlite";
import { BelayError } from "../errors.ts";
import { after, pause, realMs } from "../time.ts";

/** Writers hold the store for milliseconds, so a wait this long means that one has been stopped. */
const lockWaitMsMax = 15_000;

/** While one writer keeps the lock, tries grow this far apart, and so do not miss the rests of a long job. */
const retryMsMax = 8;

/** While it goes from one writer to another, they double up to this. A crowd's tries would starve the holder of CPU. */
const crowdRetryMsMax = 100;

/** Time for the last marks of a process whose own time is up, if another is writing just then. */
const graceMs = 500;

const sqliteBusy = 5;

/** For `LockQueue.run` to be told of a lock that is not SQLite's. */
export const busy = Symbol("busy");

export const isBusy = (error: unknown) => error === busy || resultCode(error) === sqliteBusy;

/** Nothing was written, and nothing will be. */
export class LockedError extends BelayError {
  constructor(
    readonly path: string,
    forMs: number,
  ) {
    super(`the store ${path} stayed locked for ${Number((forMs / 1000).toFixed(1))} s`, {
      hint: "belay doctor names the process that holds it: resume or end that one, then run the command again",
    });
  }
}

let waitedMs = 0;
let countedUntil = 0;

/** Each gives the value of `waitedMs` at which waiting ends. */
const allowances = new Set<{ untilMs: number }>();

/** How long this process has waited for locks. Waits that overlap count once. */
export const lockWaitedMs = () => waitedMs;

/** What is left of a time limit after the waits for locks, since `lockWaitedMs` was `before`. */
export function lessLockWaits(limitMs: number, before = 0): number {
  return Math.max(limitMs - (waitedMs - before), Math.min(limitMs, graceMs));
}

/**
 * Until it is disposed of, this process waits for locks at most `totalMs` more, in all stores together. After that a
 * write still goes through if the lock is free.
 */
export function limitLockWaits(totalMs: number): Disposable {
  const allowance = { untilMs: waitedMs + totalMs };
  allowances.add(allowance);
  return { [Symbol.dispose]: () => void allowances.delete(allowance) };
}

/** For a process that has been told to end: every limit in force is cut to half a second more. */
export function hurryLockWaits(): void {
  for (const allowance of allowances) allowance.untilMs = Math.min(allowance.untilMs, waitedMs + graceMs);
}

/** Until it is disposed of, no wait for a lock goes more than half a second past the deadline, or `hurryLockWaits`. */
export function lockDeadline(inMs: number | undefined): Disposable {
  const limit = limitLockWaits(Number.POSITIVE_INFINITY);
  const cancel = inMs === undefined ? undefined : after(inMs, hurryLockWaits);
  return {
    [Symbol.dispose]() {
      cancel?.();
      limit[Symbol.dispose]();
    },
  };
}

interface Waiter {
  since: number;
  signal: AbortSignal | undefined;
  /** Gives false if the lock was taken. */
  attempt(): boolean;
  giveUp(cause?: Error): void;
}

/** Those who wait for one store through one connection. They are served in the order that they came. */
export class LockQueue {
  #waiters: Waiter[] = [];

  /** `versionAtTry` gives a number that another writer's commit changes, as it was at the last failed try. */
  constructor(
    private readonly path: string,
    private readonly versionAtTry: () => number | undefined = () => undefined,
  ) {}

  /** Repeats `work` until it does not fail as busy. With nobody ahead, the first try is made before this returns. */
  run<Result>(work: () => Result, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      const since = realMs();
      const giveUp = (cause?: Error) => reject(cause ?? new LockedError(this.path, realMs() - since));
      const attempt = () => {
        try {
          resolve(work());
        } catch (error) {
          if (isBusy(error)) return false;
          reject(error);
        }
        return true;
      };
      if (this.#waiters.length === 0 && attempt()) return;
      if (this.#waiters.push({ since, signal, attempt, giveUp }) === 1) void this.#serve(this.#waiters);
    });
  }

  async #serve(waiters: Waiter[]): Promise<void> {
    for (let retryMs = 1; waiters.length > 0; ) {
      const [start, version] = [realMs(), this.versionAtTry()];
      await pause(retryMs);
      const now = realMs();
      drop(waiters, ({ signal }) => signal?.aborted === true);
      if (waiters[0]?.attempt()) {
        waiters.shift();
        retryMs = 0;
        continue;
      }
      waitedMs += now - Math.max(start, countedUntil);
      countedUntil = now;
      const spent = [...allowances].some(({ untilMs }) => waitedMs >= untilMs);
      drop(waiters, ({ since }) => spent || now - since > lockWaitMsMax);
      if (this.versionAtTry() !== version) retryMs = Math.min(2 * retryMs + 1, crowdRetryMsMax);
      else if (retryMs < retryMsMax) retryMs++;
    }
  }

  close(cause?: Error): void {
    for (const waiter of this.#waiters.splice(0)) waiter.giveUp(cause);
    this.#waiters = [];
  }
}

function drop(waiters: Waiter[], isOver: (waiter: Waiter) => boolean): void {
  let kept = 0;
  for (const waiter of waiters) {
    if (isOver(waiter)) waiter.giveUp();
    else waiters[kept++] = waiter;
  }
  waiters.length = kept;
}
