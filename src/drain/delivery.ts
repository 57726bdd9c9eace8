import type { HandlerConfig } from "../config/drain.ts";
import { errorMessage, TimeoutError } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { elapsedMs } from "../time.ts";
import { type DispatchOptions, dispatcherFor } from "./events/dispatch.ts";
import { finishEcho } from "./events/echo.ts";
import { awaitEarlier, forgetEvents, ownEvents } from "./events/queue.ts";
import type { Exporter, Failure } from "./library/drain.ts";
import type { Endpoint } from "./otlp/endpoints.ts";
import { type Forwarded, Forwarder } from "./otlp/forwarder.ts";
import type { LaneOptions } from "./otlp/lane.ts";

export interface DeliveryOptions extends LaneOptions {
  /** Undefined if the config cannot be read. The events then stay queued. */
  handlers: HandlerConfig[] | undefined;
  endpoints: Endpoint[];
  deadlineMs: number;
  /** Aborting it skips whatever wait is left. */
  skip?: AbortSignal | undefined;
}

export interface Delivered extends Forwarded {
  /** Counts of handlers. */
  failed: number;
  timedOut: number;
}

interface Finish {
  echo: boolean;
  /** Resolves once no more requests are on their way in. */
  received?: () => Promise<unknown>;
  deadlineMs?: number;
}

/** Runs the handlers of the events that this process holds, and sends what it holds in the spool. */
export class Delivery {
  readonly forwarder: Forwarder;
  readonly #batches = new Set<Promise<unknown>>();
  #lastId = 0;

  constructor(
    readonly db: Database,
    readonly options: DeliveryOptions,
  ) {
    this.forwarder = new Forwarder(db, options.endpoints, options);
  }

  /** Starts on whatever is new, without waiting and without printing. */
  wake(): void {
    this.forwarder.wake().catch((error) => this.options.warn(errorMessage(error)));
    const batch = this.#dispatch(elapsedMs() + this.options.deadlineMs, false)
      .catch((error) => this.options.warn(errorMessage(error)))
      .finally(() => this.#batches.delete(batch));
    this.#batches.add(batch);
  }

  /** The end, within the deadline. */
  async finish({ echo, received, deadlineMs = this.options.deadlineMs }: Finish): Promise<Delivered> {
    const end = elapsedMs() + deadlineMs;
    const { forwarder } = this;
    // Spans have ended already, so they travel while the handlers run.
    forwarder.hurry(end);
    let closing: Promise<Forwarded> | undefined;
    const close = () => {
      closing ??= forwarder.close();
      return closing;
    };
    const forceFlush = async () => {
      await received?.();
      await forwarder.flush();
    };
    const exporter = { forceFlush, shutdown: close };
    const failures = await this.#dispatch(end, echo, forwarder.idle ? undefined : exporter);
    await Promise.all(this.#batches);
    const timedOut = failures.filter((failure) => failure.timedOut || failure.error instanceof TimeoutError).length;
    const forwarded = await close();
    if (echo) await finishEcho(end, this.options.skip, this.options.warn);
    return { ...forwarded, timedOut, failed: failures.length - timedOut };
  }

  async #dispatch(end: number, echo: DispatchOptions["echo"], exporter?: Exporter): Promise<Failure[]> {
    const { handlers, warn, skip } = this.options;
    const queued = handlers ? ownEvents(this.db, this.#lastId) : [];
    if (queued.length === 0 && !exporter) return [];
    this.#lastId = queued.at(-1)?.id ?? this.#lastId;
    const events = queued.map(({ event }) => JSON.parse(event));
    const drain = await dispatcherFor(handlers ?? [], events, { warn, echo });
    if (exporter) drain.addExporter("telemetry", exporter);
    await awaitEarlier(this.db, queued, (elapsedMs() + end) / 2, skip);
    const failures = await drain.shutdown({ events, signal: skip, deadlineMs: Math.max(0, end - elapsedMs()) });
    await forgetEvents(this.db, queued);
    return failures.filter(({ during }) => events.some(({ type }) => type === during));
  }
}
