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
      const timer = msMax === undefined ? undefined : setTimeout(resolve, msMax);
      this.#wake = resolve;
      await promise;
      clearTimeout(timer);
    }
    this.#rung = false;
  }
}
