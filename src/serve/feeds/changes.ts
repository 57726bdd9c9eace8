import { orUndefined } from "../../errors.ts";
import { leaseMs, presenceMs } from "../../hub/limits.ts";
import type { Parts } from "../../hub/local/parts.ts";
import { every, wallMs } from "../../time.ts";
import { type Source, serverEvent } from "./source.ts";

/** Not every commit rings the bell, so they are looked for. This is also the most that a page is asked to redraw. */
const lookMs = 100;

/** Presence lapses and a listener dies with no write to the store. That is dearer to see, and less urgent. */
const looksPerPresence = 10;

/** `GET /v1/changes`: says that something changed, and never what. It does not make the name a listener. */
export class Changes {
  readonly #listeners = new Set<() => void>();
  #stopLooking = () => {};
  #looks = 0;
  #presence = "";
  #writes = "";
  #leases = "";
  #rung = false;

  constructor(private readonly hub: Parts) {}

  #presenceNow(): string {
    const { db, holders } = this.hub;
    const online = db.get(
      `SELECT total(seen_at > ?) AS present, total(seen_at > ? AND host IS NOT NULL) AS leased,
       group_concat(id || state || state_at || coalesce(reason, '')) AS states FROM names`,
      wallMs() - presenceMs,
      wallMs() - leaseMs,
    );
    const streams = db.all<{ holder: number }>("SELECT DISTINCT holder FROM streams");
    return JSON.stringify([online, streams.filter(({ holder }) => holders.isAlive(holder))]);
  }

  #hasChanged(): boolean {
    const { db } = this.hub;
    const [writes, leases, presence] = [this.#writes, this.#leases, this.#presence];
    this.#writes = JSON.stringify(db.get("SELECT data_version, total_changes() FROM pragma_data_version"));
    const written = this.#writes !== writes;
    if (written) this.#leases = JSON.stringify(db.get("SELECT total(seen_at) FROM names WHERE host IS NOT NULL"));
    // A repeated report renews a lease, rings no bell, and leaves the states as they were. That is no news.
    const renewed = this.#leases !== leases;
    if (renewed || this.#looks++ % looksPerPresence === 0) this.#presence = this.#presenceNow();
    return this.#rung || (written && !renewed) || this.#presence !== presence;
  }

  #look = (): void => {
    // Told of a change, a client meets the same failure in a request that can report it.
    const changed = orUndefined(() => this.#hasChanged());
    if (changed ?? this.#writes !== "") for (const listener of this.#listeners) listener();
    if (changed === undefined) this.#writes = this.#presence = "";
    this.#rung = false;
  };

  /** Gives a way to stop. */
  listen(listener: () => void): () => void {
    if (this.#listeners.size === 0) {
      this.#look();
      const stopTimer = every(lookMs, this.#look);
      const unlisten = this.hub.bell.listenToAll(() => {
        this.#rung = true;
      });
      this.#stopLooking = () => {
        stopTimer();
        unlisten();
      };
    }
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#stopLooking();
    };
  }

  source(): Source {
    let due = Promise.withResolvers<void>();
    const listener = () => due.resolve();
    const stop = this.listen(listener);
    listener();
    return {
      events: true,
      async next() {
        await due.promise;
        due = Promise.withResolvers();
        return serverEvent("change", {});
      },
      async close() {
        stop();
        listener();
      },
    };
  }
}
