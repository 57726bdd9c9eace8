import { presenceMs } from "../../hub/limits.ts";
import { readNoted } from "../../hub/local/noted.ts";
import type { Parts } from "../../hub/local/parts.ts";
import { every, wallMs } from "../../time.ts";
import { type Source, serverEvent } from "./source.ts";

/** Marks and activity ring no bell, so they are looked for. This is also the most that a page is asked to redraw. */
const lookMs = 100;

/** Presence lapses, a listener dies and a hook notes a turn with no write to the store. That is dearer to see, and less urgent. */
const looksPerPresence = 10;

/** `GET /v1/changes`: says that something changed, and never what. It does not make the name a listener. */
export class Changes {
  readonly #listeners = new Set<() => void>();
  #stopLooking = () => {};
  #looks = 0;
  #presence = "";
  #stamp = "";

  constructor(private readonly hub: Parts) {}

  #presenceNow(): string {
    const { db, holders } = this.hub;
    const online = db.get("SELECT count(*) FROM names WHERE seen_at > ?", wallMs() - presenceMs);
    const streams = db.all<{ holder: number }>("SELECT DISTINCT holder FROM streams");
    const agents = db.all<{ name: string }>("SELECT name FROM names WHERE state != 'ended' AND NOT removed");
    const noted = agents.map(({ name }) => readNoted(this.hub.state, name));
    return JSON.stringify([online, noted, streams.filter(({ holder }) => holders.isAlive(holder))]);
  }

  #look = (): void => {
    const before = this.#stamp;
    try {
      if (this.#looks++ % looksPerPresence === 0) this.#presence = this.#presenceNow();
      const writes = this.hub.db.get("SELECT data_version, total_changes() FROM pragma_data_version");
      this.#stamp = JSON.stringify(writes) + this.#presence;
    } catch {
      // Told of a change, a client meets the same failure in a request that can report it.
      this.#stamp = "failed";
    }
    if (this.#stamp !== before) for (const listener of this.#listeners) listener();
  };

  source(): Source {
    let due = Promise.withResolvers<void>();
    const listener = () => due.resolve();
    if (this.#listeners.size === 0) {
      this.#look();
      this.#stopLooking = every(lookMs, this.#look);
    }
    this.#listeners.add(listener);
    listener();
    return {
      events: true,
      async next() {
        await due.promise;
        due = Promise.withResolvers();
        return serverEvent("change", {});
      },
      close: async () => {
        this.#listeners.delete(listener);
        if (this.#listeners.size === 0) this.#stopLooking();
        listener();
      },
    };
  }
}
