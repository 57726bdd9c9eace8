/** The package's `belay/drain` export. It runs on Bun, Deno and Node, and imports no package. */
import { type Call, Calls, finishBy, waitUntil } from "./calls.ts";
import { deadlineMsDefault, instanceDisposed, isAwaited, sessionIdle } from "./events.ts";
import { atExit, beforeEnd } from "./exit.ts";
import { Handlers } from "./handlers.ts";
import type {
  Deregister,
  DrainEvent,
  DrainOptions,
  Exporter,
  Failure,
  Handler,
  ShutdownHook,
  ShutdownOptions,
} from "./types.ts";

export type { Deregister, DrainEvent, DrainOptions, Exporter, Failure, Handler, ShutdownHook, ShutdownOptions };

/** The parts of the deadline that are kept for later steps, when those have work, however earlier ones hang. */
const shares = { hooks: 0.15, flush: 0.25, close: 0.05 };

function checked(deadlineMs: number): number {
  if (Number.isFinite(deadlineMs) && deadlineMs >= 0) return deadlineMs;
  throw new RangeError(`deadlineMs must be a number of milliseconds, not ${deadlineMs}`);
}

/** Dispatches a host's events to handlers, and ends in an order that gets the last span out. */
export class Drain<Event extends DrainEvent = DrainEvent> {
  readonly #deadlineMs: number;
  readonly #calls: Calls;
  readonly #handlers: Handlers<Event | DrainEvent>;
  readonly #hooks = new Set<{ name: string; hook: ShutdownHook; endSpans: () => void }>();
  readonly #exporters = new Set<{ name: string; exporter: Exporter }>();
  /** Collected only during the shutdown, so that a long life piles nothing up. */
  #failures: Failure[] | undefined;
  #shutdown: Promise<Failure[]> | undefined;

  constructor({ deadlineMs = deadlineMsDefault, log = ({ message }) => console.error(message) }: DrainOptions = {}) {
    this.#deadlineMs = checked(deadlineMs);
    this.#calls = new Calls((failure) => {
      this.#failures?.push(failure);
      (async () => log(failure))().catch(() => console.error(failure.message));
    });
    this.#handlers = new Handlers(this.#calls);
  }

  /** Registers a handler for one type of event, several, or `*` for all. */
  on(types: string | readonly string[], name: string, handler: Handler<DrainEvent & Partial<Event>>): Deregister {
    return this.#handlers.add([types].flat(), name, handler as Handler<DrainEvent>);
  }

  /** Registers a hook that is called once, straight from the exit path. */
  onShutdown(name: string, hook: ShutdownHook): Deregister {
    const endSpans = () => {
      deregister();
      this.#calls.start(name, "endSpans", () => hook.endSpans?.());
    };
    const entry = { name, hook, endSpans };
    const forget = atExit(endSpans);
    const deregister = () => {
      this.#hooks.delete(entry);
      forget();
    };
    this.#hooks.add(entry);
    return deregister;
  }

  /** Registers something to flush once the spans have ended, and then to shut down. */
  addExporter(name: string, exporter: Exporter): Deregister {
    const entry = { name, exporter };
    this.#exporters.add(entry);
    return () => void this.#exporters.delete(entry);
  }

  /** Runs a plugin's loader for up to the deadline, and says whether it succeeded. It never rejects. */
  async load(name: string, loader: (drain: this, signal: AbortSignal) => unknown): Promise<boolean> {
    let loaded = false;
    const call = this.#calls.start(name, "load", async (signal) => {
      await loader(this, signal);
      loaded = true;
    });
    await finishBy([call], performance.now() + this.#deadlineMs);
    return loaded;
  }

  /** Resolves at once, or for the two awaited events when their handlers are done. It never rejects. */
  async emit(event: Event): Promise<void> {
    const end = performance.now() + this.#deadlineMs;
    if (event.type === instanceDisposed) await finishBy(await this.#dispose(event, end), end);
    else if (isAwaited(event.type)) await finishBy(this.#handlers.start(event), end);
    else this.#handlers.start(event);
  }

  /** Emits each event of a stream in turn, until the stream ends. It never rejects. */
  async subscribe(name: string, events: AsyncIterable<Event> | Iterable<Event>): Promise<void> {
    try {
      for await (const event of events) await this.emit(event);
    } catch (error) {
      this.#calls.fail(name, "subscription", error);
    }
  }

  /** Ends everything, once and within the deadline, and gives what failed. Later calls get the same result. */
  shutdown({ deadlineMs = this.#deadlineMs, signal, events }: ShutdownOptions = {}): Promise<Failure[]> {
    checked(deadlineMs);
    // Begun a tick later, so that a handler which itself calls this finds it under way.
    this.#shutdown ??= Promise.resolve().then(() => this.#end(deadlineMs, signal, events));
    return this.#shutdown;
  }

  /** Shuts down and then exits when the program returns, throws, or gets SIGINT, SIGTERM or SIGHUP. */
  handleExit(): Deregister {
    return beforeEnd((signal) => this.shutdown({ signal }));
  }

  /** A hung `session.idle` handler delays the disposal by half the time at most, and keeps running beside it. */
  async #awaitIdle(end: number, skip?: AbortSignal): Promise<Call[]> {
    const idle = [...this.#calls.running].filter(({ during }) => during === sessionIdle);
    await waitUntil(idle, (performance.now() + end) / 2, skip);
    return idle;
  }

  #dispose(event: DrainEvent, end: number, skip?: AbortSignal): Promise<Call[]> {
    for (const session of this.#handlers.unfinished()) this.#handlers.start({ type: sessionIdle, session });
    return this.#awaitIdle(end, skip).then((idle) => (skip?.aborted ? idle : idle.concat(this.#handlers.start(event))));
  }

  async #end(deadlineMs: number, skip?: AbortSignal, events?: readonly DrainEvent[]): Promise<Failure[]> {
    const failures: Failure[] = [];
    this.#failures = failures;
    const end = performance.now() + deadlineMs;
    const hooksEnd = end - (this.#exporters.size > 0 ? (shares.flush + shares.close) * deadlineMs : 0);
    const handlersEnd = hooksEnd - ([...this.#hooks].some(({ hook }) => hook.run) ? shares.hooks * deadlineMs : 0);
    // Each step waits for all that is running, so fire-and-forget handlers get to finish too.
    const finish = (by: number) => finishBy([...this.#calls.running], by, skip);

    if (!events) await this.#dispose({ type: instanceDisposed }, handlersEnd, skip);
    for (const event of events ?? []) {
      if (event.type === instanceDisposed) await this.#awaitIdle(handlersEnd, skip);
      if (!skip?.aborted) this.#handlers.start(event, true);
    }
    await finish(handlersEnd);
    for (const { name, hook } of [...this.#hooks]) this.#calls.start(name, "shutdown", (signal) => hook.run?.(signal));
    await finish(hooksEnd);
    for (const { endSpans } of [...this.#hooks]) endSpans();
    const exporters = [...this.#exporters];
    const flushes = exporters.map(({ name, exporter }) =>
      this.#calls.start(name, "forceFlush", () => exporter.forceFlush()),
    );
    await finishBy(flushes, end - shares.close * deadlineMs, skip);
    for (const { name, exporter } of exporters) this.#calls.start(name, "exporter shutdown", () => exporter.shutdown());
    await finish(end);
    this.#failures = undefined;
    return failures;
  }
}
