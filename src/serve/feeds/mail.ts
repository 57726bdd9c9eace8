import type { Hub, Reader } from "../../hub/hub.ts";
import type { Caller } from "../tokens.ts";
import { type Source, serverEvent } from "./source.ts";
import { Turns } from "./turns.ts";

const batchMessagesMax = 64;

interface Hold {
  reader: Promise<Reader>;
  users: number;
}

/**
 * `GET /v1/stream`. Those of one name together are its one live stream. They mark nothing, so each gets everything,
 * and a client that returns is never shut out by its own dead connection.
 */
export class MailStreams {
  readonly #holds = new Map<number, Hold>();
  readonly #turns = new Turns();
  readonly #stream = { key: `http:${crypto.randomUUID()}`, instance: null };

  constructor(private readonly hub: Hub) {}

  async #hold(me: Caller): Promise<() => Promise<void>> {
    const hold = this.#holds.get(me.member) ?? {
      reader: this.hub.read(me, { peek: true, stream: this.#stream }),
      users: 0,
    };
    this.#holds.set(me.member, hold);
    hold.users++;
    try {
      const reader = await hold.reader;
      return async () => {
        if (--hold.users > 0) return;
        this.#holds.delete(me.member);
        await reader.close();
      };
    } catch (error) {
      this.#holds.delete(me.member);
      throw error;
    }
  }

  async source(me: Caller): Promise<Source> {
    const reader = await this.hub.read(me, { peek: true });
    const release = await this.#hold(me);
    const turns = this.#turns;
    let closed = false;
    const take = async () => {
      if (closed) return undefined;
      const batch = await reader.take(batchMessagesMax);
      return batch.map((message) => serverEvent("message", message, message.id)).join("");
    };
    return {
      events: true,
      async next() {
        for (;;) {
          await reader.changed();
          const events = await turns.run(take);
          if (events !== "") return events;
        }
      },
      async close() {
        closed = true;
        await reader.close();
        await release();
      },
    };
  }
}
