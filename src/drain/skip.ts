import { log } from "../log.ts";
import { endingSignals } from "../runtime/signals.ts";
import { hurryLockWaits } from "../store/waiting.ts";

export const stillDraining = "still draining; press Ctrl-C again to skip the wait";

/** Aborts at a second Ctrl-C, or at SIGTERM or SIGHUP, so that handlers are ended and not orphaned. */
export function skipOnSignals(): AbortSignal {
  const skip = new AbortController();
  skip.signal.addEventListener("abort", hurryLockWaits);
  let interrupts = 0;
  for (const name of endingSignals()) {
    process.on(name, () => (name === "SIGINT" && ++interrupts < 2 ? log.info(stillDraining) : skip.abort()));
  }
  return skip.signal;
}
