import type { Call, Calls } from "./calls.ts";
import { instanceDisposed, isIdle, nextPhase, type Phase, sessionIdle } from "./events.ts";
import type { Deregister, DrainEvent, Handler } from "./types.ts";

/** Idle sessions are remembered only to spot repeats, which come within moments. */
const sessionsMax = 10_000;

interface Registration<Event> {
  types: readonly string[];
  name: string;
  handler: Handler<Event>;
}

/** Who has had one occurrence of an event. A repeat reaches only the handlers registered since. */
type Told = WeakMap<object, Call>;

/** The registered handlers, and what each has been told of each session. */
export class Handlers<Event extends DrainEvent> {
  readonly #calls: Calls;
  readonly #registered = new Set<Registration<Event>>();
  readonly #sessions = new Map<string | undefined, { phase: Phase; idle: Told }>();
  #disposed: Told = new WeakMap();

  constructor(calls: Calls) {
    this.#calls = calls;
  }

  add(types: readonly string[], name: string, handler: Handler<Event>): Deregister {
    const registration = { types, name, handler };
    this.#registered.add(registration);
    return () => void this.#registered.delete(registration);
  }

  /** Starts the event's handlers, and gives their calls. Unless `exact`, a repeat gets the first one's calls. */
  start(event: Event, exact = false): Call[] {
    const told = exact ? new WeakMap<object, Call>() : this.#note(event);
    return [...this.#registered]
      .filter(({ types }) => types.includes(event.type) || types.includes("*"))
      .map((entry) => {
        const call = told.get(entry) ?? this.#calls.start(entry.name, event.type, (stop) => entry.handler(event, stop));
        told.set(entry, call);
        return call;
      });
  }

  /** The sessions that are owed a `session.idle`: those in a turn, or a nameless one if none was ever reported. */
  unfinished(): (string | undefined)[] {
    const sessions = [...this.#sessions];
    const open = sessions.filter(([, { phase }]) => phase === "turn").map(([session]) => session);
    return sessions.every(([, { phase }]) => phase === "active") ? [undefined] : open;
  }

  #note({ type, session }: Event): Told {
    if (type === instanceDisposed) return this.#disposed;
    const before = this.#sessions.get(session);
    const phase = nextPhase(before?.phase, type);
    // Only a turn shows that the instance is in use again: other events can trail its disposal.
    if (phase === "turn" && before?.phase !== "turn") this.#disposed = new WeakMap();
    const idle: Told = before && isIdle(before.phase) && isIdle(phase) ? before.idle : new WeakMap();
    this.#sessions.delete(session);
    this.#sessions.set(session, { phase, idle });
    if (this.#sessions.size > sessionsMax) this.#sessions.delete(this.#sessions.keys().next().value);
    return type === sessionIdle ? idle : new WeakMap<object, Call>();
  }
}
