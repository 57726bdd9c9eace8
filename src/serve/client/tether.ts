import { createParser } from "eventsource-parser";
import { Done } from "../api/shapes.ts";
import { heartbeatMs, silenceMsMax } from "../limits.ts";
import type { Ask, Wire } from "./wire.ts";

/** The connection that keeps a reader open on the server, which frees the claim and the stream when it breaks. */
export class Tether {
  readonly #cut = new AbortController();
  #heardAt = performance.now();
  #timer: ReturnType<typeof setInterval> | undefined;

  /** `changed` is called on any news, the end of the connection included. */
  constructor(private readonly changed: () => void) {}

  get holds(): boolean {
    return this.#timer !== undefined;
  }

  async open(wire: Wire, ask: Ask, signal?: AbortSignal): Promise<void> {
    const giveUp = () => this.cut();
    signal?.addEventListener("abort", giveUp);
    const events = await wire
      .stream({ ...ask, method: "PUT", signal: this.#cut.signal })
      .finally(() => signal?.removeEventListener("abort", giveUp));
    this.#timer = setInterval(() => {
      if (performance.now() - this.#heardAt > silenceMsMax) this.cut();
      else wire.once(Done, { path: ask.path, signal: this.#cut.signal }).catch(() => {});
    }, heartbeatMs);
    // Why it ended shows when the reader is opened again.
    this.#listen(events).then(giveUp, giveUp);
  }

  async #listen(events: ReadableStream<Uint8Array>): Promise<void> {
    const parser = createParser({ onEvent: this.changed });
    const decoder = new TextDecoder();
    for await (const chunk of events) {
      this.#heardAt = performance.now();
      parser.feed(decoder.decode(chunk, { stream: true }));
    }
  }

  cut(): void {
    if (this.#cut.signal.aborted) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#cut.abort();
    this.changed();
  }
}
