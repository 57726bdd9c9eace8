import { createParser } from "eventsource-parser";
import { elapsedMs, every } from "../../time.ts";
import { Done } from "../api/shapes.ts";
import { heartbeatMs, silenceMsMax } from "../limits.ts";
import type { Ask, Wire } from "./wire.ts";

/** An event here only says that there is news. */
const eventCharactersMax = 64 * 1024;

/** The connection that keeps a reader open on the server, which frees the claim and the stream when it breaks. */
export class ReaderConnection {
  readonly #cut = new AbortController();
  #heardAt = elapsedMs();
  #stopLooking: (() => void) | undefined;

  /** `changed` is called on any news, the end of the connection included. */
  constructor(private readonly changed: () => void) {}

  get holds(): boolean {
    return this.#stopLooking !== undefined;
  }

  async open(wire: Wire, ask: Ask, signal?: AbortSignal): Promise<void> {
    const giveUp = () => this.cut();
    signal?.addEventListener("abort", giveUp);
    const events = await wire
      .stream({ ...ask, method: "PUT", signal: this.#cut.signal })
      .finally(() => signal?.removeEventListener("abort", giveUp));
    this.#stopLooking = every(heartbeatMs, () => {
      if (elapsedMs() - this.#heardAt > silenceMsMax) this.cut();
      else wire.once(Done, { path: ask.path, signal: this.#cut.signal }).catch(() => {});
    });
    // Why it ended shows when the reader is opened again.
    this.#listen(events).then(giveUp, giveUp);
  }

  async #listen(events: ReadableStream<Uint8Array>): Promise<void> {
    const parser = createParser({ onEvent: this.changed, maxBufferSize: eventCharactersMax });
    const decoder = new TextDecoder();
    for await (const chunk of events) {
      this.#heardAt = elapsedMs();
      parser.feed(decoder.decode(chunk, { stream: true }));
    }
  }

  cut(): void {
    if (this.#cut.signal.aborted) return;
    this.#stopLooking?.();
    this.#stopLooking = undefined;
    this.#cut.abort();
    this.changed();
  }
}
