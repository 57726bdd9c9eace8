import type { JsMsg } from "@nats-io/jetstream";
import { after } from "../../time.ts";
import { Wakeup } from "../../wakeup.ts";

/** A commit costs about as much as a hundred entries, so a machine that is behind waits a little for this many. */
export const commitEntriesMax = 2_000;
export const commitBytesMax = 1024 * 1024;
const gatherMs = 50;

/** One commit's worth is on its way while another is stored. */
export const commitsInFlight = 2;

/** Entries that have come and are not yet stored. News from another machine waits only while more is on its way. */
export class Arrivals {
  readonly #wakeup = new Wakeup();
  #messages: JsMsg[] = [];
  #bytes = 0;
  #news = false;
  #cancel: (() => void) | undefined;

  /** `window` is how many entries NATS sends before it waits for an acknowledgement. */
  constructor(
    signal: AbortSignal,
    private readonly window: number,
    private readonly isOwn: (bytes: Uint8Array) => boolean,
  ) {
    signal.addEventListener("abort", this.#wakeup.ring);
  }

  readonly add = (message: JsMsg): void => {
    this.#bytes += message.data.length;
    this.#news ||= !this.isOwn(message.data);
    const full = this.#messages.push(message) >= this.window / commitsInFlight || this.#bytes >= commitBytesMax;
    if (full || (this.#news && message.info.pending === 0)) this.#wakeup.ring();
    else this.#cancel ??= after(gatherMs, this.#wakeup.ring);
  };

  /** May give none. */
  async take(): Promise<JsMsg[]> {
    await this.#wakeup.rest();
    this.#cancel?.();
    const messages = this.#messages;
    [this.#messages, this.#bytes, this.#news, this.#cancel] = [[], 0, false, undefined];
    return messages;
  }
}
