import { SupersededError } from "../../hub/errors.ts";
import type { ReadOptions } from "../../hub/hub.ts";
import type { LocalHub } from "../../hub/local/local-hub.ts";
import type { LocalReader, Place } from "../../hub/local/reader.ts";
import { liveStream } from "../../hub/local/streams.ts";
import { after } from "../../time.ts";
import { ReaderGoneError } from "../failures.ts";
import { silenceMsMax, takeMessagesMax } from "../limits.ts";
import type { Caller } from "../tokens.ts";
import { type Source, serverEvent } from "./source.ts";

/** A reader that the server holds for a client, for as long as the client keeps its connection and is heard from. */
class HeldReader implements Source {
  readonly events = true;
  #due = Promise.withResolvers<string | undefined>();
  #waiting: AbortController | undefined;
  #closed = false;
  /** A machine that loses power closes no connection. */
  #cancelLease = () => {};

  constructor(
    readonly reader: LocalReader,
    private readonly leaseMs: number,
    private readonly forget: () => void,
  ) {
    this.renew();
  }

  renew(): void {
    this.#cancelLease();
    // A store that cannot be written leaves the claim to lapse, and the stream to its next holder.
    this.#cancelLease = after(this.leaseMs, () => this.close().catch(() => {}));
  }

  /** After an empty batch, the client is told once when there may be more. */
  async take(limit: number, place?: Place) {
    const { reader } = this;
    if (place) reader.place = place;
    this.#waiting?.abort();
    const messages = await reader.take(Math.min(limit, takeMessagesMax));
    if (messages.length === 0) {
      this.#waiting = new AbortController();
      const { signal } = this.#waiting;
      void reader.changed(signal).then(() => signal.aborted || this.#due.resolve(serverEvent("change", {})));
    }
    return { messages, heldBack: await reader.heldBack(), place: reader.place.join(".") };
  }

  async next(): Promise<string | undefined> {
    if (this.#closed) return undefined;
    const event = await this.#due.promise;
    this.#due = Promise.withResolvers();
    return event;
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.forget();
    this.#cancelLease();
    this.#due.resolve(undefined);
    await this.reader.close();
  }
}

/** The readers of remote commands. Each name has its own set of ids, which its clients choose. */
export class Readers {
  readonly #held = new Map<string, HeldReader>();

  constructor(
    private readonly hub: LocalHub,
    private readonly leaseMs = silenceMsMax,
  ) {}

  /** With `resume`, this is a reader that lost its connection, and must not take the stream back from its successor. */
  async open(me: Caller, id: string, { resume, ...options }: ReadOptions & { resume?: boolean }): Promise<Source> {
    await this.close(me, id);
    if (resume && options.stream && liveStream(this.hub, me.member)?.key === options.stream.key) {
      throw new SupersededError();
    }
    const key = `${me.member} ${id}`;
    const reader = await this.hub.read(me, options);
    // The first call only starts listening.
    await reader.changed();
    const held = new HeldReader(reader, this.leaseMs, () => this.#held.get(key) === held && this.#held.delete(key));
    this.#held.set(key, held);
    return held;
  }

  get(me: Caller, id: string): HeldReader {
    const held = this.#held.get(`${me.member} ${id}`);
    if (!held) throw new ReaderGoneError("the hub does not hold this reader", { hint: "open it again" });
    held.renew();
    return held;
  }

  async close(me: Caller, id: string): Promise<void> {
    await this.#held.get(`${me.member} ${id}`)?.close();
  }
}
