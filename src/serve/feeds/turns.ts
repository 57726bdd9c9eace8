import { nextTurn } from "#runtime/traits";
import { realMs } from "../../time.ts";

/** Enough for a short post to reach a large room in one go. */
const sliceMs = 10;

/**
 * Runs the streams' work one piece at a time, and lets requests in between. One post wakes all of a room's streams at
 * once, and each must read and encode it.
 */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();
  #sliceEnd: number | undefined;
  #turn: Promise<unknown> | undefined;

  /** `work` must wait for nothing. */
  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(async () => {
      if (this.#sliceEnd !== undefined && realMs() > this.#sliceEnd) await this.#turn;
      if (this.#sliceEnd === undefined) {
        this.#sliceEnd = realMs() + sliceMs;
        this.#turn = nextTurn().then(() => {
          this.#sliceEnd = undefined;
        });
      }
      return work();
    });
    this.#last = result.catch(() => {});
    return result;
  }
}
