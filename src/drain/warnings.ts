import { log } from "../log.ts";

/** A collector that refuses everything for a day must not fill the memory, or the screen at the end. */
const distinctMax = 50;

/** Warnings from callbacks, which cannot await the log. Held ones wait while a command has the terminal. */
export class Warnings {
  readonly #counts = new Map<string, number>();
  #held: boolean;
  #written: Promise<void> = Promise.resolve();

  constructor({ held = false } = {}) {
    this.#held = held;
  }

  readonly add = (message: string): void => {
    const known = this.#counts.has(message) || this.#counts.size < distinctMax;
    const key = known ? message : "more went wrong than is shown";
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    if (!this.#held && count === 1) this.#write(key);
  };

  release(): void {
    this.#held = false;
    for (const [message, count] of this.#counts) this.#write(count > 1 ? `${message} (${count} times)` : message);
    this.#counts.clear();
  }

  written(): Promise<void> {
    return this.#written;
  }

  #write(message: string): void {
    this.#written = this.#written.then(() => log.warn(message));
  }
}
