/** What is keeping a link from working. Each part of it keeps trying, and says so once. */
import { errorHint, errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { explainFailure } from "../store/failures.ts";
import { elapsedMs, pause } from "../time.ts";

/** How long the first try waits for NATS. A slow network may need more, so each wait in vain doubles it. */
const patienceMsMin = 1_500;
const patienceMsMax = 24_000;
const restMs = 200;
const restMsMax = 2_000;

export interface Attempt {
  patienceMs: number;
  /** Says that it is going well. */
  working(): void;
}

export class Troubles {
  readonly #current = new Map<string, string>();

  constructor(private readonly changed: () => void) {}

  /** The oldest, which is likeliest to be the cause of the others. */
  get first(): string | undefined {
    return this.#current.values().next().value;
  }

  report(task: string, error: unknown): void {
    const explained = explainFailure(error);
    const trouble = `cannot ${task}: ${errorMessage(explained)}`;
    const hint = errorHint(explained);
    if (this.#current.size === 0) void log.warn(trouble, hint ?? "changes are kept, and the link goes on trying");
    if (this.#current.get(task) === trouble) return;
    this.#current.set(task, trouble);
    this.changed();
  }

  clear(task: string): void {
    if (!this.#current.delete(task)) return;
    if (this.#current.size === 0) void log.info("the link is working again");
    this.changed();
  }

  /** Runs `work` again after each failure, until it ends well or `signal` aborts. `fatal` picks the errors to throw. */
  async keepTrying<Result>(
    task: string,
    signal: AbortSignal,
    work: (attempt: Attempt) => Promise<Result>,
    fatal: (error: unknown) => Error | undefined = () => undefined,
  ): Promise<Result | undefined> {
    let failures = 0;
    let since = 0;
    const attempt = {
      patienceMs: patienceMsMin,
      working: () => {
        [failures, since, attempt.patienceMs] = [0, elapsedMs(), patienceMsMin];
        this.clear(task);
      },
    };
    while (!signal.aborted) {
      try {
        since = elapsedMs();
        const result = await work(attempt);
        attempt.working();
        return result;
      } catch (error) {
        const final = fatal(error);
        if (final) throw final;
        // A failure that came at once says nothing of the network's speed. Half allows for a timer that is early.
        if (elapsedMs() - since > attempt.patienceMs / 2) {
          attempt.patienceMs = Math.min(attempt.patienceMs * 2, patienceMsMax);
        }
        // One failure is an election or a reconnection, and passes by itself.
        if (++failures > 1 && !signal.aborted) this.report(task, error);
        await pause(Math.min(restMs * failures, restMsMax), signal);
      }
    }
    return undefined;
  }
}
