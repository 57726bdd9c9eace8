/**
 * All waiting for a store's lock. SQLite's own wait would stop the process, timers and signals included, so a lock is
 * only ever tried, and the waiting is done here.
 */
import { resultCode } from "#runtime/sqlite";
import { BelayError } from "../errors.ts";
import { pause, realMs } from "../time.ts";

/** Writers hold the store for milliseconds, so a wait this long means that one has been stopped. */
export const lockWaitMsMax = 15_000;

/** Tries grow this far apart, and no further: a crowd of writers would be asleep while the lock is free. */
const retryMsMax = 8;

export const sqliteBusy = 5;

/** Nothing was written, and nothing will be. */
export class LockedError extends BelayError {
  constructor(path: string, waitedMs: number) {
    super(`the store ${path} stayed locked for ${Number((waitedMs / 1000).toFixed(1))} s`, {
      hint: "belay doctor names the process that holds it: resume or end that one, then run the command again",
    });
  }
}

const allowances = new Set<{ leftMs: number }>();

/**
 * Until it is disposed of, this process waits for locks at most `totalMs` more, in all stores together. After that a
 * write still goes through if the lock is free.
 */
export function limitLockWaits(totalMs: number): Disposable {
  const allowance = { leftMs: totalMs };
  allowances.add(allowance);
  return { [Symbol.dispose]: () => void allowances.delete(allowance) };
}

interface Waiter {
  since: number;
  signal: AbortSignal | undefined;
  /** Gives false if the lock was taken. */
  attempt(): boolean;
  giveUp(): void;
}

/** Those who wait for one store through one connection. They are served in the order that they came. */
export class LockQueue {
  #waiters: Waiter[] = [];

  constructor(private readonly path: string) {}

  /** Repeats `work` until SQLite does not answer "busy". With nobody ahead, the first try is made before this returns. */
  run<Result>(work: () => Result, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      const since = realMs();
      const giveUp = () => reject(new LockedError(this.path, realMs() - since));
      const attempt = () => {
        try {
          resolve(work());
        } catch (error) {
          if (resultCode(error) === sqliteBusy) return false;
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
      const start = realMs();
      await pause(retryMs);
      const now = realMs();
      drop(waiters, ({ signal }) => signal?.aborted === true);
      if (waiters[0]?.attempt()) {
        waiters.shift();
        retryMs = 0;
        continue;
      }
      let spent = false;
      for (const allowance of allowances) {
        allowance.leftMs -= now - start;
        spent ||= allowance.leftMs <= 0;
      }
      drop(waiters, ({ since }) => spent || now - since > lockWaitMsMax);
      retryMs = Math.min(retryMs + 1, retryMsMax);
    }
  }

  close(): void {
    drop(this.#waiters, () => true);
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
