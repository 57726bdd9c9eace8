/** A bare `belay drain`. */
import { exitCodes } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { pause } from "../time.ts";
import { type Delivered, Delivery, loadHandlers } from "./delivery.ts";
import { readEndpoints } from "./otlp/endpoints.ts";
import { freeAbandoned } from "./otlp/forwarder.ts";
import { takeProblems } from "./problems.ts";
import { buryDead } from "./recover.ts";
import { backlog, describeBacklog, openIfThere } from "./status.ts";
import { signals } from "./wanted.ts";
import { skipOnSignals, Warnings } from "./warnings.ts";

const lookMs = 25;

export interface Flushed {
  /** Turns of dead agents. */
  ended: number;
  /** The rest count requests: taken by the collector, refused for good, and still in the spool. */
  sent: number;
  dropped: number;
  waiting: number;
}

export function exitCodeOf({ failed, timedOut, lost }: Delivered): number {
  return timedOut > 0 ? exitCodes.timedOut : failed + lost > 0 ? exitCodes.failed : exitCodes.done;
}

/** Whether another live process is still sending a request that was there at the start. */
function sendingElsewhere(db: Database, lastId: number): boolean {
  freeAbandoned(db);
  return db.get("SELECT 1 FROM drain_spool WHERE holder IS NOT NULL AND id <= ?", lastId) !== undefined;
}

/** Ends the turns of dead agents, runs the handlers that are owed, and sends the spool to the present endpoints. */
export async function flush(deadlineMs: number): Promise<{ flushed: Flushed; exitCode: number }> {
  const handlers = await loadHandlers();
  const db = await openIfThere();
  if (!db) return { flushed: { ended: 0, sent: 0, dropped: 0, waiting: 0 }, exitCode: exitCodes.done };
  const warnings = new Warnings();
  try {
    const { ended } = buryDead(db);
    const lastId = db.get<{ id: number | null }>("SELECT max(id) AS id FROM drain_spool")?.id ?? 0;
    const { http: endpoints, untouched } = readEndpoints();
    const options = { handlers, endpoints, deadlineMs, skip: skipOnSignals(), warn: warnings.add };
    const delivery = new Delivery(db, { ...options, leftovers: "all", insist: true });
    const over = new AbortController();
    const untilEmpty = async () => {
      for (let again = true; again && !over.signal.aborted; ) {
        again = sendingElsewhere(db, lastId);
        await Promise.all([delivery.forwarder.wake(), again && pause(lookMs)]);
      }
    };
    const delivered = await delivery.finish({ echo: true, flush: untilEmpty }).finally(() => over.abort());
    for (const { at, message } of takeProblems(db)) warnings.add(`at ${at}: ${message}`);
    const waiting = backlog(db, lastId);
    if (waiting.requests > 0) {
      const unset =
        endpoints.length < signals.length ? "set OTEL_EXPORTER_OTLP_ENDPOINT to an OTLP/HTTP collector" : undefined;
      warnings.add(describeBacklog(waiting, delivered.problem ?? [...untouched.keys()][0] ?? unset));
    }
    const flushed = { ended: ended.length, sent: delivered.sent, dropped: delivered.lost, waiting: waiting.requests };
    return { flushed, exitCode: waiting.requests > 0 ? exitCodes.timedOut : exitCodeOf(delivered) };
  } finally {
    db.close();
    await warnings.written();
  }
}
