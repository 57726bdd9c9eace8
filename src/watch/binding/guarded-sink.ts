import { isMac } from "../../runtime/libc.ts";
import { elapsedMs } from "../../time.ts";
import type { Sink } from "../sink.ts";

/** While a backlog flows, the owner is looked at no more often than this. On macOS a look runs `ps`. */
const ownerLookMs = isMac ? 100 : 1;

/** Hands mail over only while the owner lives, and knows whether the loop is waiting on its far end. */
export class GuardedSink implements Sink {
  busy = false;
  readonly ready?: Sink["ready"];
  #lookedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly sink: Sink,
    private readonly died: () => boolean,
  ) {
    if (sink.ready) this.ready = (signal) => this.#during(async () => sink.ready?.(signal));
  }

  async #during<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.busy = true;
    try {
      return await wait();
    } finally {
      this.busy = false;
    }
  }

  async put(...args: Parameters<Sink["put"]>): Promise<number> {
    // Mail that came between the owner's death and the next regular look would be marked, and never read.
    if (elapsedMs() - this.#lookedAt > ownerLookMs) {
      if (this.died()) return 0;
      this.#lookedAt = elapsedMs();
    }
    return this.#during(() => this.sink.put(...args));
  }

  gone(): boolean {
    return this.sink.gone();
  }
}
