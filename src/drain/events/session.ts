/** One session's state, and the events and spans that its changes give. Call within a transaction. */

import { pidOf } from "../../process/identity.ts";
import { realPath } from "../../runtime/files.ts";
import type { Database } from "../../store/database.ts";
import { wallIso, wallMs } from "../../time.ts";
import { instanceDisposed, isIdle, nextPhase, type Phase, sessionIdle, turnStarted } from "../library/events.ts";
import { spool } from "../otlp/spool.ts";
import { type EndedTurn, type Ending, startTurn, type Tracing, type Turn, traceparentOf } from "./turn.ts";

export interface Session {
  key: string;
  wrapper: string | null;
  owner: string | null;
  host: string | null;
  session: string | null;
  cwd: string | null;
  phase: Phase;
  disposed: number;
  /** The open turn, as JSON. */
  turn: string | null;
}

/** What a handler reads on its standard input. */
export interface HandlerEvent {
  type: string;
  at: string;
  host: string | null;
  session: string | undefined;
  cwd: string | null;
  pid: number | null;
  traceparent: string | null;
  error: string | null;
  exitCode: number | null;
  signal: string | null;
}

export function handlerEvent(type: string, of?: Partial<Session>, ending?: Ending, turn?: Turn): HandlerEvent {
  return {
    type,
    at: wallIso(),
    host: of?.host ?? null,
    session: of?.session ?? undefined,
    cwd: of?.cwd ?? null,
    pid: pidOf(of?.owner) || null,
    traceparent: turn ? traceparentOf(turn) : null,
    error: ending?.error ?? null,
    exitCode: ending?.exitCode ?? null,
    signal: ending?.signal ?? null,
  };
}

export function currentFolder(): string | null {
  return realPath(".") ?? null;
}

export function newSession(key: string, fields: Partial<Session>): Session {
  const unset = { wrapper: null, owner: null, host: null, session: null, cwd: currentFolder(), turn: null };
  return { key, ...unset, phase: "active", disposed: 0, ...fields };
}

export class Ledger {
  /** What has been queued through this ledger. */
  events = 0;
  spans = 0;

  constructor(
    readonly db: Database,
    /** Who is to run the handlers, and who is to send the spans. Without the first, no event is queued. */
    readonly holders: { events: string | undefined; spans: string | null },
  ) {}

  queue(type: string, session: Session, ending?: Ending, turn?: Turn): void {
    if (!this.holders.events) return;
    this.db.run(
      "INSERT INTO drain_events (scope, type, event, holder) VALUES (?, ?, ?, ?)",
      session.wrapper ?? session.owner ?? session.key,
      type,
      JSON.stringify(handlerEvent(type, session, ending, turn)),
      this.holders.events,
    );
    this.events++;
  }

  /** Applies any event but the disposal. Gives false for a repeat. */
  apply(type: string, session: Session, ending: Ending, tracing?: Tracing): boolean {
    if (type === sessionIdle && isIdle(session.phase)) return false;
    let turn: Turn | undefined = session.turn ? JSON.parse(session.turn) : undefined;
    if (turn && type === sessionIdle) this.#endTurn(session, turn, ending);
    if (type === turnStarted) {
      // Some hosts report no end for a turn that the user interrupted.
      if (turn) this.#endTurn(session, turn, { cause: "next_turn" });
      turn = startTurn(tracing, wallMs());
      session.turn = JSON.stringify(turn);
      session.disposed = 0;
    }
    session.phase = nextPhase(session.phase, type);
    this.queue(type, session, ending, turn);
    this.save(session);
    return true;
  }

  /** Ends the open turns of one instance's sessions, and fires one disposal, in the name of `instance`. */
  dispose(instance: Session, sessions: Session[], ending: Ending, reported: boolean): void {
    if (!reported) this.queue(sessionIdle, instance, ending);
    for (const session of sessions) {
      if (session.turn) this.apply(sessionIdle, session, ending);
      this.save({ ...session, phase: nextPhase(session.phase, instanceDisposed), disposed: 1 });
    }
    this.queue(instanceDisposed, instance, ending);
  }

  save({ key, wrapper, owner, host, session, cwd, phase, disposed, turn }: Session): void {
    this.db.run(
      "REPLACE INTO drain_sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[key, wrapper, owner, host, session, cwd, phase, disposed, turn, wallMs()],
    );
  }

  #endTurn(session: Session, turn: Turn, ending: Ending): void {
    session.turn = null;
    if (!turn.tracing || !turn.sampled) return;
    const names = { host: session.host ?? undefined, session: session.session ?? undefined };
    const ended: EndedTurn = { ...turn, ...ending, ...names, endedAt: Math.max(wallMs(), turn.startedAt) };
    spool(this.db, this.holders.spans, {
      signal: "traces",
      destination: turn.tracing.destination,
      contentType: null,
      contentEncoding: null,
      body: new TextEncoder().encode(JSON.stringify(ended)),
    });
    this.spans++;
  }
}
