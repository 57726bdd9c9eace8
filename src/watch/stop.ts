import type { Channel } from "../delivery/loop.ts";
import { type EndingSignal, endingSignals, signalNumbers } from "../runtime/signals.ts";
import { hurryLockWaits, lessLockWaits, lockDeadline } from "../store/waiting.ts";
import { after, every, oneAtATime } from "../time.ts";

/** Often enough to end within a second of the cause, and rarely enough to cost nothing while idle. */
const lookMs = 700;

/** Everything that ends a waiting reader. The first cause is kept as `signal.reason`. */
export class Stop<Reason extends string = never> {
  readonly #controller = new AbortController();
  readonly #checks: (() => Promise<Reason | undefined> | Reason | undefined)[] = [];
  readonly #undo: (() => void)[] = [];

  constructor(channel: Channel, timeoutMs?: number) {
    this.#undo.push(lockDeadline(undefined)[Symbol.dispose]);
    this.signal.addEventListener("abort", hurryLockWaits);
    for (const name of endingSignals()) {
      const handler = () => this.#controller.abort(name);
      process.on(name, handler);
      this.#undo.push(() => process.off(name, handler));
    }
    if (timeoutMs !== undefined)
      this.#undo.push(after(lessLockWaits(timeoutMs), () => this.#controller.abort("timeout")));
    this.#undo.push(every(lookMs, () => (channel.gone() ? this.#controller.abort("reader closed") : this.#look())));
    if (channel.upkeep) this.when(oneAtATime(channel.upkeep));
  }

  async #look(): Promise<void> {
    for (const check of this.#checks) {
      try {
        const reason = await check();
        if (reason) this.#controller.abort(reason);
      } catch {
        // A check that cannot tell is no reason to stop.
      }
    }
  }

  /** Adds a cause, which is asked about regularly. */
  when(check: () => Promise<Reason | undefined> | Reason | undefined): void {
    this.#checks.push(check);
  }

  /** Adds a cause that announces itself. `listen` gives a way to stop. */
  on(reason: Reason, listen: (happened: () => void) => () => void): void {
    this.#undo.push(listen(() => this.#controller.abort(reason)));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get reason(): Reason | EndingSignal | "timeout" | "reader closed" | undefined {
    return this.#controller.signal.reason;
  }

  [Symbol.dispose](): void {
    for (const undo of this.#undo) undo();
  }
}

/** The shell's exit code for a reader that a signal ended. */
export function signalExitCode(reason: string | undefined): number | undefined {
  return reason && Object.hasOwn(signalNumbers, reason) ? 128 + signalNumbers[reason as EndingSignal] : undefined;
}
