import type { Actor, Draft, TrackedMessage } from "../hub/hub.ts";
import type { LocalHub } from "../hub/local/local-hub.ts";
import { withinBatch } from "../hub/local/messages.ts";

/** Past this the sync is a small part of a commit, and gathering more would only delay the first. */
const groupSendsMax = 64;

interface Waiting {
  me: Actor;
  draft: Draft;
  resolve(message: TrackedMessage): void;
  reject(error: unknown): void;
}

function answer(group: Waiting[], results: (TrackedMessage | Error)[]): void {
  for (const [index, result] of results.entries()) {
    if (result instanceof Error) group[index]?.reject(result);
    else group[index]?.resolve(result);
  }
}

/** Puts the sends that come together in one synced commit, and answers none of them before it. */
export class Commits {
  #waiting: Waiting[] = [];

  constructor(private readonly hub: LocalHub) {}

  send(me: Actor, draft: Draft): Promise<TrackedMessage> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ me, draft, resolve, reject }) === 1) setImmediate(this.#gather, 0);
    });
  }

  /** Takes another turn for as long as each brings more. That waits for nobody, and saves a sync. */
  #gather = (before: number): void => {
    const count = this.#waiting.length;
    if (count > before && count < groupSendsMax) setImmediate(this.#gather, count);
    else void this.#commit();
  };

  async #commit(): Promise<void> {
    const fitting = withinBatch(this.#waiting.map(({ draft }) => ({ bytes: draft.body.length })));
    const group = this.#waiting.splice(0, fitting.length);
    if (this.#waiting.length > 0) setImmediate(this.#gather, this.#waiting.length);
    try {
      // The listeners have been woken, and get this turn to themselves: a message is more urgent than its receipt.
      setImmediate(answer, group, await this.hub.sendAll(group));
    } catch (error) {
      for (const { reject } of group) reject(error);
    }
  }
}
