import { after } from "./time.ts";

/** Lets a loop rest until there is work. A ring that comes while it is busy ends its next rest at once. */
export class Wakeup {
  #rung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  async rest(msMax?: number): Promise<void> {
    if (!this.#rung) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const cancel = msMax === undefined ? undefined : after(msMax, resolve);
      this.#wake = resolve;
      await promise;
      cancel?.();
    }
    this.#rung = false;
  }
}
