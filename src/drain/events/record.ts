import { formatIdentity, type Identity, liveness } from "../../process/identity.ts";
import { instanceDisposed, isAwaited, sessionIdle, turnStarted } from "../library/events.ts";
import type { Run } from "./runs.ts";
import { type Ledger, newSession, type Session } from "./session.ts";
import { type Ending, readTracing } from "./turn.ts";

/** An event as a hook or a script reports it. */
export interface Report {
  type: string;
  host?: string | undefined;
  /** Without one, a disposal covers all of the owner's sessions. */
  session?: string | undefined;
  /** The agent. Its death ends the open turn. */
  owner?: Identity | string | null | undefined;
  /** The turn that this ends went wrong. */
  failed?: boolean | undefined;
}

export const agentDied: Ending = { cause: "agent_died", error: "agent_died" };

function findSession(ledger: Ledger, report: Report, run: Run | undefined): Session {
  const owner = report.owner && typeof report.owner === "object" ? formatIdentity(report.owner) : report.owner || null;
  const names = { host: report.host || null, session: report.session || null, wrapper: run?.wrapper ?? null };
  const key = JSON.stringify([names.wrapper, names.host, names.session, names.session ? null : owner]);
  const known = ledger.db.get<Session>("SELECT * FROM drain_sessions WHERE key = ?", key);
  if (!known) return newSession(key, { ...names, owner });
  if (!owner || known.owner === owner) return known;
  if (!known.host || liveness(known.owner) !== "dead") return { ...known, owner };
  // The conversation was resumed by a new process, before anyone noticed the old one's death.
  if (known.turn) ledger.apply(sessionIdle, known, agentDied);
  return newSession(key, { ...names, owner });
}

function dispose(ledger: Ledger, session: Session, ending: Ending, run: Run | undefined): boolean {
  const others = session.session
    ? []
    : ledger.db.all<Session>(
        "SELECT * FROM drain_sessions WHERE key != ? AND wrapper IS ? AND (owner = ? OR wrapper = ?)",
        ...[session.key, session.wrapper, session.owner, session.owner ? null : session.wrapper],
      );
  const sessions = [...others, session];
  // A disposal in no session's name repeats one that each session has had in its own.
  const known = others.length > 0 && session.phase === "active" ? others : sessions;
  if (known.every(({ disposed }) => disposed)) return false;
  const reported = run?.reported === 1 || sessions.some(({ phase }) => phase !== "active");
  ledger.dispose(session, sessions, ending, reported);
  return true;
}

/** Applies a report within a transaction. Gives false for a repeat, which fires nothing. */
export function record(ledger: Ledger, report: Report, run: Run | undefined): boolean {
  const { type } = report;
  const session = findSession(ledger, report, run);
  const disposing = type === instanceDisposed;
  const ending: Ending = { cause: disposing ? "disposed" : "idle", error: report.failed ? "turn_failed" : undefined };
  const tracing = run ? JSON.parse(run.tracing ?? "null") : readTracing();
  const fired = disposing
    ? dispose(ledger, session, ending, run)
    : ledger.apply(type, session, ending, tracing ?? undefined);
  if (run && fired && (type === turnStarted || isAwaited(type))) {
    const disposed = disposing || (run.disposed === 1 && type !== turnStarted);
    ledger.db.run("UPDATE drain_runs SET reported = 1, disposed = ? WHERE wrapper = ?", Number(disposed), run.wrapper);
  }
  return fired;
}
