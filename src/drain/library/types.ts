/** Any object with a `type`. Handlers get it as it was emitted. */
export interface DrainEvent {
  type: string;
  /** Tells one conversation's turns from another's. */
  session?: string | undefined;
}

/** `signal` aborts when the time for this call is up. */
export type Handler<Event> = (event: Event, signal: AbortSignal) => unknown;

export interface ShutdownHook {
  /** Awaited after the last handlers. */
  run?(signal: AbortSignal): unknown;
  /** Must be synchronous: it is the only part that runs on a bare `process.exit()`. */
  endSpans?(): void;
}

/** An OpenTelemetry tracer, logger or meter provider fits as it is. */
export interface Exporter {
  forceFlush(): unknown;
  shutdown(): unknown;
}

export interface Failure {
  /** What the handler, hook, exporter or plugin was registered as. */
  name: string;
  /** The event's type, or `load`, `subscription`, `shutdown`, `endSpans`, `forceFlush` or `exporter shutdown`. */
  during: string;
  timedOut: boolean;
  error: unknown;
  /** One line that names both. */
  message: string;
}

export interface DrainOptions {
  /** Bounds an awaited event, and the whole of a shutdown. 5,000 unless set. */
  deadlineMs?: number | undefined;
  /** Told of every failure. Unless set, a line goes to stderr. */
  log?: ((failure: Failure) => unknown) | undefined;
}

export interface ShutdownOptions {
  /** Replaces the dispatcher's deadline. */
  deadlineMs?: number | undefined;
  /** For a caller that tracks turns itself: exactly these are fired, in place of the two end events. */
  events?: readonly DrainEvent[] | undefined;
  /** Aborting it skips whatever wait is left. Spans are still ended. */
  signal?: AbortSignal | undefined;
}

export type Deregister = () => void;
