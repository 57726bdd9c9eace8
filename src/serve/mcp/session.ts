import { whoAmI } from "../../agents/caller.ts";
import { UsageError } from "../../errors.ts";
import type { Actor, Hub } from "../../hub/hub.ts";
import { openHub } from "../../hub/open.ts";

/** The hub and the name behind every call. Both are found at need, so that a failure is one call's and not the server's. */
export class Session {
  #opening: Promise<Hub> | undefined;
  #joined: string | undefined;

  constructor(private readonly as: string | undefined) {}

  /** Opened again if its store has been replaced, since a host does not start its servers twice. */
  hub(): Promise<Hub> {
    const earlier = this.#opening?.catch(() => undefined);
    this.#opening = (async () => {
      const hub = await earlier;
      if (hub && !hub.stranded?.()) return hub;
      await hub?.close();
      this.#joined = undefined;
      return openHub();
    })();
    return this.#opening;
  }

  /** Asked anew each time, since a host may start its servers before its session has a name. */
  async me(): Promise<Actor> {
    const hub = await this.hub();
    const me = await whoAmI(hub, this.as);
    // A terminal above the host does not make the model the person who sits at it.
    if (me.human && this.as === undefined) {
      throw new UsageError("cannot tell who you are", { hint: "start the server as: belay hub mcp --as NAME" });
    }
    // A host with no shell has no other way to register.
    if (this.#joined !== me.name) await hub.join(me, []);
    this.#joined = me.name;
    return me;
  }

  async close(): Promise<void> {
    await (await this.#opening?.catch(() => undefined))?.close();
  }
}
