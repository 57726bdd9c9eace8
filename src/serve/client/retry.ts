import { elapsedMs, pause } from "../../time.ts";
import { BusyError, ReaderGoneError, UnavailableError } from "../failures.ts";

const firstDelayMs = 50;

/** A watcher is back within this of the hub's return, and a thousand of them cost an absent hub little. */
const delayMsMax = 2_000;

export function isPassing(error: unknown): boolean {
  return error instanceof UnavailableError || error instanceof BusyError || error instanceof ReaderGoneError;
}

/** Doubles with each failure, and is spread, so that clients do not all return at once. */
export function backOffMs(failures: number): number {
  return Math.min(firstDelayMs * 2 ** failures, delayMsMax) * (0.5 + Math.random() / 2);
}

export async function retrying<Result>(patienceMs: number, attempt: () => Promise<Result>): Promise<Result> {
  const end = elapsedMs() + patienceMs;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      const leftMs = end - elapsedMs();
      if (!isPassing(error) || leftMs <= 0) throw error;
      await pause(Math.min(backOffMs(failures), leftMs));
    }
  }
}
