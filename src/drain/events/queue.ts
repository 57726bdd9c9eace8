/** Events wait here until their handlers have run, so that a crash in between repeats them and loses none. */
import { liveness, ownIdentity } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import { elapsedMs, pause } from "../../time.ts";
import { instanceDisposed, isAwaited, sessionIdle } from "../library/events.ts";

/** Another process tells nobody when its handlers end, and the wait comes out of a deadline. */
const lookMs = 10;

interface Queued {
  id: number;
  /** The wrapper or agent that it is about. Order matters only within one. */
  scope: string;
  type: string;
  event: string;
}

export function ownEvents(db: Database, afterId: number): Queued[] {
  return db.all<Queued>("SELECT * FROM drain_events WHERE holder = ? AND id > ? ORDER BY id", ownIdentity(), afterId);
}

export async function forgetEvents(db: Database, events: Queued[]): Promise<void> {
  if (events.length === 0) return;
  await db.write(() => events.map(({ id }) => db.run("DELETE FROM drain_events WHERE id = ?", id)), { synced: false });
}

/** Takes over the events of `holder`. */
export async function adopt(db: Database, holder: string): Promise<void> {
  await db.write(() => db.run("UPDATE drain_events SET holder = ? WHERE holder = ?", ownIdentity(), holder));
}

/** Takes over the events whose holders have died: those of one scope, or all. Says whether there were any. */
export async function adoptAbandoned(db: Database, scope?: string): Promise<boolean> {
  const holders = "SELECT DISTINCT holder FROM drain_events WHERE scope = coalesce(?, scope)";
  const dead = db.all<{ holder: string }>(holders, scope ?? null).filter(({ holder }) => liveness(holder) === "dead");
  for (const { holder } of dead) await adopt(db, holder);
  return dead.length > 0;
}

/** Waits, until `end` at most, for the handlers of awaited events that came before these and are running elsewhere. */
export async function awaitEarlier(db: Database, events: Queued[], end: number, skip?: AbortSignal): Promise<void> {
  const mine = new Set(events.map(({ id }) => id));
  const isBehind = ({ id, scope }: Queued) =>
    db
      .all<{ id: number; holder: string }>(
        "SELECT id, holder FROM drain_events WHERE scope = ? AND id < ? AND type IN (?, ?)",
        ...[scope, id, sessionIdle, instanceDisposed],
      )
      .some((earlier) => !mine.has(earlier.id) && liveness(earlier.holder) === "alive");
  const awaited = events.filter(({ type }) => isAwaited(type));
  while (!skip?.aborted && elapsedMs() < end && awaited.some(isBehind)) await pause(lookMs, skip);
}
