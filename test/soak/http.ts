/** A program's side of `hub serve`. */
import { errorMessage } from "../../src/errors.ts";
import type { Json } from "../support/running.ts";
import { type Actor, port, type World } from "./world.ts";

/** How long Belay's own client tries to reach a hub before it reports that. */
const reachMs = 10_000;

/** There are many clients, and what refuses one refuses them all. */
const refusedMs = 250;

export class Client {
  /** In the ledger. A new token makes it a new process, as it does a command. */
  process = 0;
  #token: string | undefined;
  #awaySince: number | undefined;

  constructor(
    private readonly world: World,
    private readonly actor: Actor,
  ) {}

  /** Gives what `read` makes of a success. After "away", the request may have taken effect or not. */
  async ask<Result>(path: string, init: RequestInit, read: (response: Response) => Result, since?: number) {
    const { world, actor } = this;
    const token = world.tokens.get(actor.name);
    if (token !== this.#token) [this.#token, this.process] = [token, world.enter(actor)];
    const from = performance.now();
    const unix = actor.way === "socket" ? world.socket : undefined;
    try {
      const headers = { authorization: `Bearer ${token}` };
      const response = await fetch(`http://127.0.0.1:${port}/v1/${path}`, { ...init, unix, headers });
      const result = response.ok ? await read(response) : undefined;
      const { error, hint = "" }: Json = response.ok ? {} : await response.json();
      if (response.status === 503) throw new Error(error);
      this.#awaySince = undefined;
      if (response.ok) return result as Awaited<Result>;
      world.fail(this.process, since ?? from, `${response.status}: ${error}\n${hint}`);
      await Bun.sleep(refusedMs);
      return "refused";
    } catch (error) {
      this.#awaySince ??= from;
      if (performance.now() - this.#awaySince < reachMs) return "away";
      world.fail(this.process, this.#awaySince, `cannot reach the hub: ${errorMessage(error)}`);
      this.#awaySince = undefined;
      return "refused";
    }
  }

  /** `since` is when the knowledge that it acts on was fresh. */
  post(path: string, body: object, since?: number) {
    return this.ask(
      path,
      { method: "POST", body: JSON.stringify(body) },
      (response): Promise<Json> => response.json(),
      since,
    );
  }
}
