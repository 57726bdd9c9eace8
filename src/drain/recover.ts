/** Agents that died with no wrapper to see it, and wrappers that were killed themselves. */

import { errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { liveness, ownIdentity, pidOf } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import { openIfThere } from "../store/existing.ts";
import { wallMs } from "../time.ts";
import { adoptAbandoned } from "./events/queue.ts";
import { agentDied } from "./events/record.ts";
import { endRun, isOver, type Run } from "./events/runs.ts";
import { Ledger, type Session } from "./events/session.ts";

/** A session whose owner cannot be seen is forgotten after this long in silence, unless a turn is open. */
const silenceMsMax = 30 * 86_400_000;

interface EndedSession {
  host: string | null;
  session: string | null;
  pid: number | null;
}

function findDead(db: Database) {
  // A live wrapper ends its own sessions, and knows the exit code.
  const owned = "SELECT * FROM drain_sessions WHERE owner IS NOT NULL AND wrapper IS NULL ORDER BY seen_at";
  const byOwner = Map.groupBy(db.all<Session>(owned), ({ owner }) => owner);
  return {
    wrappers: db.all<Run>("SELECT * FROM drain_runs").filter(isOver),
    agents: [...byOwner].filter(([owner]) => liveness(owner) === "dead").map(([, sessions]) => sessions),
  };
}

/** Queues the end events of the certainly dead and spools their spans. Gives the sessions that were in a turn. */
export async function buryDead(db: Database): Promise<{ ended: EndedSession[]; work: boolean }> {
  const ledger = new Ledger(db, { events: ownIdentity(), spans: null });
  const open: Session[] = [];
  const adopted = await adoptAbandoned(db);
  const seen = findDead(db);
  if (seen.wrappers.length + seen.agents.length > 0) {
    await db.write(() => {
      // Found again under the write lock, so that two processes never both end one turn.
      const { wrappers, agents } = findDead(db);
      for (const { wrapper } of wrappers) open.push(...endRun(ledger, wrapper, agentDied));
      for (const sessions of agents) {
        open.push(...sessions.filter(({ turn }) => turn));
        // A script that left no turn open has simply finished. A host owed its end event.
        const owed = sessions.findLast(({ turn, host, disposed }) => turn || (host && !disposed));
        if (owed) ledger.dispose(owed, sessions, agentDied, true);
        for (const { key } of sessions) db.run("DELETE FROM drain_sessions WHERE key = ?", key);
      }
      db.run("DELETE FROM drain_sessions WHERE turn IS NULL AND seen_at < ?", wallMs() - silenceMsMax);
    });
  }
  const ended = open.map(({ host, session, owner }) => ({
    host,
    session,
    pid: pidOf(owner) || null,
  }));
  return { ended, work: adopted || ledger.events > 0 };
}

/** Ends the open turns of agents that are certainly dead, and delivers the result. Never throws. */
export async function endDeadTurns(): Promise<EndedSession[]> {
  let db: Database | undefined;
  try {
    db = await openIfThere();
    if (!db) return [];
    const { ended, work } = await buryDead(db);
    if (work) await (await import("./deliver-own.ts")).deliverOwn(db);
    return ended;
  } catch (error) {
    await log.warn(`the turns of dead agents were not ended: ${errorMessage(error)}`);
    return [];
  } finally {
    db?.close();
  }
}
