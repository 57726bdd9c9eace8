import type { Hub, Reader } from "../../hub/hub.ts";
import type { Caller } from "../tokens.ts";
import { type Source, serverEvent } from "./source.ts";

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
    let closed = false;
    return {
      events: true,
      async next() {
        for (;;) {
          await reader.changed();
          if (closed) return undefined;
          const batch = await reader.take(batchMessagesMax);
          if (batch.length > 0) return batch.map((message) => serverEvent("message", message, message.id)).join("");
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
