import type { JsMsg } from "@nats-io/jetstream";
import { Wakeup } from "../wakeup.ts";

/** A commit costs about as much as a hundred entries, so a machine that is behind waits a little for this many. */
export const commitEntriesMax = 2_000;
export const commitBytesMax = 1024 * 1024;
const gatherMs = 50;

/** One commit's worth is on its way while another is stored. */
export const commitsInFlight = 2;

/** Entries that have come and are not yet stored. The stream's last is never kept waiting. */
export class Arrivals {
  readonly #wakeup = new Wakeup();
  #messages: JsMsg[] = [];
  #bytes = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(signal: AbortSignal) {
    signal.addEventListener("abort", this.#wakeup.ring);
  }

  readonly add = (message: JsMsg): void => {
    this.#bytes += message.data.length;
    const full = this.#messages.push(message) >= commitEntriesMax || this.#bytes >= commitBytesMax;
    if (full || message.info.pending === 0) this.#wakeup.ring();
    else this.#timer ??= setTimeout(this.#wakeup.ring, gatherMs);
  };

  /** May give none. */
  async take(): Promise<JsMsg[]> {
    await this.#wakeup.rest();
    clearTimeout(this.#timer);
    const messages = this.#messages;
    [this.#messages, this.#bytes, this.#timer] = [[], 0, undefined];
    return messages;
  }
}
