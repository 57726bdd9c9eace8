import type { Actor, Message, Offer, Reader, ReadOptions } from "../../hub/hub.ts";
import { pause } from "../../time.ts";
import { Batch, Done, Superseded } from "../api/shapes.ts";
import { ReaderConnection } from "./reader-connection.ts";
import { backOffMs, isPassing, retrying } from "./retry.ts";
import type { Wire } from "./wire.ts";

/**
 * A reader that the server holds. It keeps what the server would forget in a restart, and tells it again. One that
 * follows outwaits any absence, and does that only in `changed`, where it can be stopped.
 */
export class RemoteReader implements Reader {
  readonly #path = `readers/${crypto.randomUUID()}`;
  #connection: ReaderConnection | undefined;
  #following: boolean;
  #opened = false;
  #closed = false;
  #place: string | undefined;
  #offers: Offer[] = [];
  #unmarked: string[] = [];
  #heldBack = false;
  #failures = 0;
  #dirty = true;
  #wake: AbortController | undefined;

  constructor(
    private readonly wire: Wire,
    private readonly me: Actor,
    private readonly options: ReadOptions,
  ) {
    this.#following = options.stream !== undefined || options.repliesTo !== undefined;
  }

  #notice = (): void => {
    this.#dirty = true;
    this.#wake?.abort();
  };

  #post(action: "offer" | "settle", body: object) {
    return this.wire.once(Done, { path: `${this.#path}/${action}`, body });
  }

  async #mark(keep: string[] = []): Promise<void> {
    await this.#post("settle", { taken: this.#unmarked, keep });
    this.#unmarked = [];
  }

  async #connect(signal?: AbortSignal): Promise<void> {
    // With only marks left to make, the stream is not needed, and another may have it by now.
    const body = this.#closed ? {} : { ...this.options, midTurn: undefined, resume: this.#opened };
    this.#connection = new ReaderConnection(this.#notice);
    await this.#connection.open(this.wire, { path: this.#path, body, as: this.me.name }, signal);
    this.#opened = true;
    if (this.#offers.length > 0) await this.#post("offer", { offers: this.#offers });
    if (this.#unmarked.length > 0) await this.#mark();
  }

  async #attempt<Result>(action: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    try {
      if (!this.#connection?.holds) await this.#connect(signal);
      return await action();
    } catch (error) {
      if (isPassing(error)) this.#connection?.cut();
      throw error;
    }
  }

  /** Undefined if the hub is away and this reader will wait for it in `changed`. */
  async #call<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
    if (!this.#following) return retrying(this.wire.patienceMs, () => this.#attempt(action));
    if (!this.#connection?.holds) return undefined;
    return this.#attempt(action).catch((error) => (isPassing(error) ? undefined : Promise.reject(error)));
  }

  open(): Promise<void> {
    return retrying(this.wire.patienceMs, () => this.#attempt(async () => {}));
  }

  async take(limit: number): Promise<Message[]> {
    const batch = await this.#call(() => {
      this.#dirty = false;
      return this.wire.once(Batch, { path: `${this.#path}/take`, body: { limit, place: this.#place } });
    });
    if (!batch) return [];
    this.#failures = 0;
    this.#place = batch.place;
    this.#offers = [];
    this.#heldBack = batch.heldBack;
    this.#dirty ||= batch.messages.length > 0;
    return batch.messages;
  }

  async offer(offers: Offer[]): Promise<void> {
    this.#offers.push(...offers);
    await this.#call(() => this.#post("offer", { offers }));
  }

  async settle(taken: string[], keep: string[] = []): Promise<void> {
    this.#unmarked.push(...taken);
    await this.#call(() => this.#mark(keep));
  }

  async #wait(delayMs: number, signal?: AbortSignal): Promise<void> {
    const wake = new AbortController();
    const stop = () => wake.abort();
    this.#wake = wake;
    signal?.addEventListener("abort", stop);
    await pause(delayMs, wake.signal);
    signal?.removeEventListener("abort", stop);
  }

  async changed(signal?: AbortSignal): Promise<void> {
    this.#following = true;
    const over = () => this.#closed || signal?.aborted;
    if (this.#connection?.holds && !this.#dirty && !over()) await this.#wait(Number.POSITIVE_INFINITY, signal);
    while (!this.#connection?.holds && !over()) {
      await this.#wait(backOffMs(this.#failures++), signal);
      if (over()) return;
      await this.#attempt(async () => {}, signal).catch((error) => isPassing(error) || Promise.reject(error));
    }
  }

  async heldBack(): Promise<boolean> {
    return this.#heldBack;
  }

  async superseded(): Promise<boolean> {
    // A takeover is announced as a change, so an idle reader need not ask.
    if (!this.options.stream || !this.#dirty || !this.#connection?.holds) return false;
    try {
      return (await this.wire.once(Superseded, { path: this.#path })).superseded;
    } catch (error) {
      if (isPassing(error)) return false;
      throw error;
    }
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#notice();
    try {
      if (this.#unmarked.length > 0) await this.open();
      // Cutting the connection frees the claim too, but the next command could get there first.
      if (this.#connection?.holds) await this.wire.once(Done, { method: "DELETE", path: this.#path }).catch(() => {});
    } finally {
      this.#connection?.cut();
    }
  }
}
