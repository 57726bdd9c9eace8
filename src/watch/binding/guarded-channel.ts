import type { Channel } from "../../delivery/loop.ts";
import { elapsedMs } from "../../time.ts";

/** While a backlog flows, the owner is looked at no more often than this. */
const ownerLookMs = 1;

/** Hands mail over only while the owner lives, and knows whether the loop is waiting on its far end. */
export class GuardedChannel implements Channel {
  busy = false;
  readonly ready?: Channel["ready"];
  readonly upkeep?: Channel["upkeep"];
  #lookedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly channel: Channel,
    private readonly died: () => boolean,
  ) {
    this.upkeep = channel.upkeep;
    if (channel.ready) this.ready = (signal) => this.#during(async () => channel.ready?.(signal));
  }

  async #during<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.busy = true;
    try {
      return await wait();
    } finally {
      this.busy = false;
    }
  }

  async put(...args: Parameters<Channel["put"]>): Promise<number | "later"> {
    // Mail that came between the owner's death and the next regular look would be marked, and never read.
    if (elapsedMs() - this.#lookedAt > ownerLookMs) {
      if (this.died()) return 0;
      this.#lookedAt = elapsedMs();
    }
    return this.#during(() => this.channel.put(...args));
  }

  gone(): boolean {
    return this.channel.gone();
  }
}
