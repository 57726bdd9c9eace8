import type { Hub } from "../hub/hub.ts";
import { StrandedError } from "../store/file.ts";
import { pause } from "../time.ts";
import { Wakeup } from "../wakeup.ts";

/** However busy the team, a follower looks no more often than this. */
const restMs = 50;

/** A lease that ends, and a death that no supervisor is there to see, are announced by nobody. */
export const unannouncedMs = 1_000;

interface Following {
  signal?: AbortSignal;
  topic?: "states";
  /** Yields this often even with no change. */
  everyMs?: number;
}

/** Yields at once, and again whenever the hub may have changed. Throws once its store has been replaced. */
export async function* changes(hub: Hub, { signal, topic, everyMs }: Following): AsyncGenerator<void> {
  const wakeup = new Wakeup();
  const stop = hub.onChange(wakeup.ring, topic);
  signal?.addEventListener("abort", wakeup.ring);
  try {
    do {
      if (hub.stranded?.()) throw new StrandedError("the mail store");
      yield;
      await pause(restMs, signal);
      if (!signal?.aborted) await wakeup.rest(everyMs);
    } while (!signal?.aborted);
  } finally {
    stop();
  }
}
