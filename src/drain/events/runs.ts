/** A run is one `belay drain -- COMMAND`, known by its wrapper's identity. */
import { liveness } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import { sessionIdle } from "../library/events.ts";
import { currentFolder, type Ledger, newSession, type Session } from "./session.ts";
import type { Ending, Tracing } from "./turn.ts";

export interface Run {
  wrapper: string;
  /** The command's identity, once it has started. */
  command: string | null;
  cwd: string | null;
  /** As JSON. Hosts hide `OTEL_*` from their hooks, and the command's own point at the receiver. */
  tracing: string | null;
  /** Whether any turn, or any end of one, was reported. */
  reported: number;
  /** Whether the last thing reported was a disposal. */
  disposed: number;
}

export async function startRun(db: Database, wrapper: string, tracing: Tracing | undefined): Promise<void> {
  const values = [wrapper, currentFolder(), tracing ? JSON.stringify(tracing) : null];
  await db.write(() => db.run("REPLACE INTO drain_runs (wrapper, cwd, tracing) VALUES (?, ?, ?)", ...values), {
    synced: false,
  });
}

export async function recordCommand(db: Database, wrapper: string, command: string): Promise<void> {
  await db.write(() => db.run("UPDATE drain_runs SET command = ? WHERE wrapper = ?", command, wrapper), {
    synced: false,
  });
}

/** A command can outlive a wrapper that was killed, and its turn goes on. */
export function isOver({ wrapper, command }: Run): boolean {
  return liveness(wrapper) === "dead" && (command === null || liveness(command) === "dead");
}

export function readRun(db: Database, wrapper: string): Run | undefined {
  return db.get<Run>("SELECT * FROM drain_runs WHERE wrapper = ?", wrapper);
}

/** Fires the end events that the run still owes, and forgets it. Gives the sessions that were in a turn. */
export function endRun(ledger: Ledger, wrapper: string, ending: Ending, pid?: number): Session[] {
  const { db } = ledger;
  const run = readRun(db, wrapper);
  if (!run) return [];
  const sessions = db.all<Session>("SELECT * FROM drain_sessions WHERE wrapper = ? ORDER BY seen_at", wrapper);
  const open = sessions.filter(({ turn }) => turn);
  const last = sessions.at(-1);
  const instance = newSession(wrapper, {
    cwd: run.cwd,
    ...last,
    wrapper,
    owner: last?.owner ?? pid?.toString() ?? run.command,
  });
  for (const session of open) ledger.apply(sessionIdle, { ...session, owner: session.owner ?? instance.owner }, ending);
  if (!run.disposed || open.length > 0) ledger.dispose(instance, [], ending, run.reported === 1);
  db.run("DELETE FROM drain_sessions WHERE wrapper = ?", wrapper);
  db.run("DELETE FROM drain_runs WHERE wrapper = ?", wrapper);
  return open;
}
