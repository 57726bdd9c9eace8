import { startTimer } from "../../timer.ts";
import type { Failure } from "./types.ts";

export interface Call {
  during: string;
  /** Resolves, and never rejects, once the call has returned, failed or been given up. */
  done: Promise<void>;
  giveUp(skipped: boolean): void;
}

function describe(error: unknown): string {
  try {
    return error instanceof Error ? error.message : String(error);
  } catch {
    return "an error that cannot be printed";
  }
}

/** Other people's code, run so that nothing it does can reach the caller. */
export class Calls {
  readonly running = new Set<Call>();
  readonly #report: (failure: Failure) => void;

  constructor(report: (failure: Failure) => void) {
    this.#report = report;
  }

  fail(name: string, during: string, error: unknown): void {
    this.#report({
      name,
      during,
      error,
      timedOut: false,
      message: `"${name}" failed on ${during}: ${describe(error)}`,
    });
  }

  /** Calls `work` before returning. */
  start(name: string, during: string, work: (signal: AbortSignal) => unknown): Call {
    const controller = new AbortController();
    let resolve = () => {};
    const done = new Promise<void>((settle) => {
      resolve = settle;
    });
    const finish = () => {
      resolve();
      return this.running.delete(call);
    };
    const fail = (error: unknown) => finish() && this.fail(name, during, error);
    const call: Call = {
      during,
      done,
      giveUp: (skipped) => {
        if (!finish()) return;
        const error = new Error(`"${name}" ${skipped ? "was cut short" : "timed out"} on ${during}`);
        this.#report({ name, during, error, timedOut: true, message: error.message });
        controller.abort(error);
      },
    };
    this.running.add(call);
    try {
      Promise.resolve(work(controller.signal)).then(finish, fail);
    } catch (error) {
      fail(error);
    }
    return call;
  }
}

/** Waits for the calls until `end` on the clock of `performance.now()`, or until `skip` aborts. */
export function waitUntil(calls: Call[], end: number, skip?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      cancel();
      skip?.removeEventListener("abort", finish);
      resolve();
    };
    // The timer also keeps the process alive, which a promise that never settles does not.
    const cancel = startTimer(skip?.aborted ? 0 : Math.max(0, end - performance.now()), finish);
    skip?.addEventListener("abort", finish);
    Promise.all(calls.map(({ done }) => done)).then(finish);
  });
}

/** As `waitUntil`, then gives up on those that are still running. */
export async function finishBy(calls: Call[], end: number, skip?: AbortSignal): Promise<void> {
  await waitUntil(calls, end, skip);
  for (const call of calls) call.giveUp(skip?.aborted === true);
}
