import { elapsedMs } from "../time.ts";
import { BusyError, UnavailableError } from "./failures.ts";
import { namesAtLimitMax, uploadBytesMax } from "./limits.ts";
import type { Caller } from "./tokens.ts";

export interface Limits {
  /** Requests a second for each name, which may also come all at once. */
  rateMax: number;
  /** Requests and streams that each name may have open. */
  connectionsMax: number;
}

interface Use {
  allowance: number;
  at: number;
  connections: number;
  bytes: number;
}

/** Admits requests within the limits, and knows when all that it admitted are done. */
export class Gate {
  readonly #uses = new Map<number, Use>();
  readonly #all = { connections: 0, bytes: 0 };
  #requests = 0;
  #emptied: (() => void) | undefined;

  constructor(private readonly limits: Limits) {}

  #use({ member }: Caller): Use {
    const use = this.#uses.get(member) ?? { allowance: this.limits.rateMax, at: 0, connections: 0, bytes: 0 };
    this.#uses.set(member, use);
    return use;
  }

  #count(use: Use, connections: number, bytes: number): void {
    for (const total of [use, this.#all]) {
      total.connections += connections;
      total.bytes += bytes;
    }
  }

  #excess(use: Use, bytes: number): string | undefined {
    const { rateMax, connectionsMax } = this.limits;
    const all = this.#all;
    if (use.allowance < 1) return `this name is past its limit of ${rateMax} requests a second`;
    if (use.connections >= connectionsMax) return `this name has its limit of ${connectionsMax} connections open`;
    if (use.bytes + bytes > uploadBytesMax) return "this name is sending too much at once";
    const full = all.connections >= connectionsMax * namesAtLimitMax;
    return full || all.bytes + bytes > uploadBytesMax * namesAtLimitMax ? "the hub is at its limit" : undefined;
  }

  /** The requests and streams that all names have open. */
  get connections(): number {
    return this.#all.connections;
  }

  get open(): boolean {
    return this.#emptied === undefined;
  }

  /** Admits a request whose body may come to `bytes`. Gives what to call when it has been answered. */
  enter(me: Caller, bytes: number): () => void {
    if (!this.open) throw new UnavailableError("the hub is stopping", { hint: "try again once it is back" });
    const use = this.#use(me);
    const now = elapsedMs();
    const { rateMax } = this.limits;
    use.allowance = Math.min(rateMax, use.allowance + ((now - use.at) * rateMax) / 1000);
    use.at = now;
    const excess = this.#excess(use, bytes);
    if (excess) throw new BusyError(excess, { hint: "try again in a second. See: belay hub serve --help" });
    use.allowance--;
    this.#count(use, 1, bytes);
    this.#requests++;
    return () => {
      this.#count(use, -1, -bytes);
      if (--this.#requests === 0) this.#emptied?.();
    };
  }

  /** Keeps an admitted request's connection counted while its answer goes on. Gives what to call at the end. */
  stay(me: Caller): () => void {
    const use = this.#use(me);
    this.#count(use, 1, 0);
    return () => this.#count(use, -1, 0);
  }

  /** Admits no more, and resolves once every admitted request has been answered. */
  close(): Promise<void> {
    return new Promise((resolve) => {
      this.#emptied = resolve;
      if (this.#requests === 0) resolve();
    });
  }
}
