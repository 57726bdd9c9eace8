import { errorMessage } from "../../errors.ts";
import { ownIdentity } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import { elapsedMs, pause } from "../../time.ts";
import type { Outcome } from "./answer.ts";
import type { Endpoint } from "./endpoints.ts";
import type { Send } from "./send.ts";
import { type Export, spoolRequestsMax } from "./spool.ts";

/** Backoff doubles from the first to the last. The first leaves room for several tries within a deadline. */
const backoffMs = { first: 100, last: 30_000, flushing: 1000 };

export interface LaneOptions {
  /**
   * Decides on the requests that others left. `flush` takes them all. `own` takes those meant for its own endpoint,
   * and so does `wrap`, but it keeps nobody waiting for their retries.
   */
  errand: "flush" | "own" | "wrap";
  warn(message: string): void;
}

/** Sends one signal's requests to its endpoint, one at a time and oldest first, but Belay's turns before all. */
export class Lane {
  sent = 0;
  lost = 0;
  /** Why the last attempt failed, if it did. */
  problem: string | undefined;
  /** The headers that came with requests. They may be credentials, so they live only here. */
  readonly #given = new Map<number, Headers>();
  readonly #refused = new Set<number>();
  readonly #stop = new AbortController();
  #nap = new AbortController();
  #send: Send | undefined;
  #running: Promise<void> | undefined;
  #end = Number.POSITIVE_INFINITY;
  #notBefore = 0;
  #failures = 0;
  /** The last run ended for want of requests, and not by giving up. */
  #ranDry = false;

  constructor(
    readonly db: Database,
    readonly endpoint: Endpoint,
    readonly options: LaneOptions,
  ) {}

  remember(id: number, headers: Headers): void {
    this.#given.set(id, headers);
    if (this.#given.size > spoolRequestsMax) this.#given.delete(this.#given.keys().next().value as number);
  }

  /** Resolves when nothing is left that can be sent. */
  wake(): Promise<void> {
    if (this.#stop.signal.aborted) return Promise.resolve();
    this.#running ??= Promise.resolve().then(() => this.#run());
    return this.#running;
  }

  /** Whether a request has become free since it found none. */
  hasMore(): boolean {
    return this.#ranDry && this.#next() !== undefined;
  }

  /** Tries again at once, however long the backoff had grown, and gives up on a wait that would pass `end`. */
  hurry(end: number): void {
    this.#end = end;
    this.#nap.abort();
    this.wake();
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    this.#nap.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    this.#ranDry = false;
    try {
      for (let next = this.#next(); next && !this.#stop.signal.aborted; next = this.#next()) {
        const left = this.#notBefore - elapsedMs();
        const leaving = Number.isFinite(this.#end) && this.#failures > 0;
        if (leaving && (this.#notBefore > this.#end || (next.borrowed && this.options.errand === "wrap"))) return;
        await (left > 0 ? this.#sleep(left) : this.#attempt(next.id));
      }
      this.#ranDry = !this.#stop.signal.aborted;
    } catch (error) {
      this.problem = errorMessage(error);
    } finally {
      this.#running = undefined;
    }
  }

  #sleep(ms: number): Promise<void> {
    this.#nap = new AbortController();
    return pause(ms, this.#stop.signal.aborted ? this.#stop.signal : this.#nap.signal);
  }

  #next(): { id: number; borrowed: boolean } | undefined {
    const { signal, destination } = this.endpoint;
    const first = (holder: string | null, any: boolean) =>
      this.db.get<{ id: number }>(
        `SELECT id FROM drain_spool WHERE signal = ? AND holder IS ? AND (? OR destination = ?)
         AND (destination IS NOT NULL OR id NOT IN (SELECT value FROM json_each(?)))
         ORDER BY content_type IS NOT NULL, id LIMIT 1`,
        ...[signal, holder, Number(any), destination, JSON.stringify([...this.#refused])],
      )?.id;
    const own = first(ownIdentity(), true);
    const id = own ?? first(null, this.options.errand === "flush");
    return id === undefined ? undefined : { id, borrowed: own === undefined };
  }

  async #attempt(id: number): Promise<void> {
    this.#send ??= (await import("./send.ts")).sender(this.endpoint);
    const write = (sql: string, ...values: (string | number | null)[]) =>
      this.db.write(() => this.db.run(sql, ...values), { synced: false });
    const borrowed =
      (await write("UPDATE drain_spool SET holder = ? WHERE id = ? AND holder IS NULL", ownIdentity(), id)) > 0;
    const request = this.db.get<Export>(
      `SELECT signal, destination, content_type AS contentType, content_encoding AS contentEncoding, body
       FROM drain_spool WHERE id = ? AND holder = ?`,
      ...[id, ownIdentity()],
    );
    if (!request) return;
    const outcome = await this.#send(request, this.#given.get(id), this.#stop.signal);
    this.#tell(outcome);
    if (outcome.verdict === "retry") {
      if (borrowed) await write("UPDATE drain_spool SET holder = NULL WHERE id = ?", id);
      return this.#backOff(outcome.afterMs, !borrowed || this.options.errand !== "wrap");
    }
    this.#failures = 0;
    this.#given.delete(id);
    if (outcome.verdict === "keep") {
      this.#refused.add(id);
      await write("UPDATE drain_spool SET holder = NULL, destination = NULL WHERE id = ?", id);
    } else await write("DELETE FROM drain_spool WHERE id = ?", id);
  }

  #tell({ verdict, problem }: Outcome): void {
    const { signal, url } = this.endpoint;
    if (verdict === "taken") this.sent++;
    if (verdict === "drop") this.lost++;
    if (verdict === "keep" || verdict === "retry") {
      // Being cut off at the deadline says less than the failure before it.
      if (!this.#stop.signal.aborted || this.#failures === 0) this.problem = `${url.origin}: ${problem}`;
    } else if (problem) {
      this.options.warn(`${url.origin} ${verdict === "drop" ? "refused" : "took"} a request of ${signal}: ${problem}`);
    }
  }

  async #backOff(afterMs: number | undefined, insist: boolean): Promise<void> {
    const flushing = Number.isFinite(this.#end);
    const longest = flushing ? backoffMs.flushing : backoffMs.last;
    const backoff = Math.min(backoffMs.first * 2 ** this.#failures++, longest) * (0.5 + Math.random() / 2);
    this.#notBefore = elapsedMs() + (afterMs ?? 0);
    if (afterMs === undefined && (insist || !flushing)) await this.#sleep(backoff);
  }
}
