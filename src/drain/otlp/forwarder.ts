import { liveness, ownIdentity } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import { pause, wallMs } from "../../time.ts";
import type { Signal } from "../wanted.ts";
import type { Endpoint } from "./endpoints.ts";
import { Lane, type LaneOptions } from "./lane.ts";
import { type Export, newestId, spool } from "./spool.ts";

/** A holder that cannot be seen, as in a container that was replaced, loses requests this old. They may repeat. */
const unseenHoldMsMax = 3_600_000;

/** Another process tells nobody when it has sent a request, and the wait comes out of a deadline. */
const lookMs = 25;

/** Frees the requests whose holders are gone. */
async function freeAbandoned(db: Database): Promise<void> {
  const holders = "SELECT DISTINCT holder FROM drain_spool WHERE holder IS NOT NULL AND holder != ?";
  for (const { holder } of db.all<{ holder: string }>(holders, ownIdentity())) {
    const state = liveness(holder);
    if (state === "alive") continue;
    const before = state === "dead" ? Number.MAX_SAFE_INTEGER : wallMs() - unseenHoldMsMax;
    await db.write(() => db.run("UPDATE drain_spool SET holder = NULL WHERE holder = ? AND at < ?", holder, before));
  }
}

export interface Forwarded {
  sent: number;
  /** Refused for good, and dropped. */
  lost: number;
  /** Why some could not be sent. */
  problem: string | undefined;
}

/** Empties the spool into the endpoints that are configured now. A signal that fails holds up no other. */
export class Forwarder {
  readonly #lanes: Lane[];
  #closed = false;

  constructor(
    readonly db: Database,
    endpoints: Endpoint[],
    readonly options: LaneOptions,
  ) {
    this.#lanes = endpoints.map((endpoint) => new Lane(db, endpoint, options));
  }

  get idle(): boolean {
    return this.#lanes.length === 0;
  }

  /** Stores a request, and sends it soon. */
  async accept(signal: Signal, request: Omit<Export, "signal" | "destination">, headers: Headers): Promise<void> {
    const lane = this.#lanes.find(({ endpoint }) => endpoint.signal === signal) as Lane;
    const stored = { ...request, signal, destination: lane.endpoint.destination };
    lane.remember(await this.db.write(() => spool(this.db, ownIdentity(), stored)), headers);
    lane.wake();
  }

  async wake(): Promise<unknown> {
    await freeAbandoned(this.db);
    return Promise.all(this.#lanes.map((lane) => lane.wake()));
  }

  /** Resolves when nothing more can be sent. A bare drain also awaits what others are sending, and a hook its turns. */
  async flush(): Promise<void> {
    const lastId = newestId(this.db);
    while (!this.#closed) {
      await this.wake();
      if (this.#closed || this.options.errand === "wrap" || !this.#unfinished(lastId)) return;
      await pause(lookMs);
    }
  }

  /** Others take requests and give them back at any moment, so both are looked for in one state of the spool. */
  #unfinished(lastId: number): boolean {
    return this.db.snapshot(() => this.#heldElsewhere(lastId) || this.#lanes.some((lane) => lane.hasMore()));
  }

  #heldElsewhere(lastId: number): boolean {
    const held =
      "SELECT 1 FROM drain_spool WHERE holder != ? AND id <= ? AND (? OR content_type IS NULL AND destination = ?)";
    const all = Number(this.options.errand === "flush");
    return this.#lanes.some(({ endpoint }) => this.db.get(held, ownIdentity(), lastId, all, endpoint.destination));
  }

  /** `end` is the deadline, on the clock of `elapsedMs()`. */
  hurry(end: number): void {
    for (const lane of this.#lanes) lane.hurry(end);
  }

  /** Stops sending, and leaves what is unsent to a later drain. */
  async close(): Promise<Forwarded> {
    this.#closed = true;
    await Promise.all(this.#lanes.map((lane) => lane.stop()));
    await this.db.write(() => this.db.run("UPDATE drain_spool SET holder = NULL WHERE holder = ?", ownIdentity()), {
      synced: false,
    });
    return {
      sent: this.#lanes.reduce((sum, { sent }) => sum + sent, 0),
      lost: this.#lanes.reduce((sum, { lost }) => sum + lost, 0),
      problem: this.#lanes.find(({ problem }) => problem)?.problem,
    };
  }
}
