/** A bare `belay drain`. */

import { exitCodes } from "../errors.ts";
import { openIfThere } from "../store/existing.ts";
import { lessLockWaits } from "../store/waiting.ts";
import { type Delivered, Delivery } from "./delivery.ts";
import { readEndpoints } from "./otlp/endpoints.ts";
import { newestId } from "./otlp/spool.ts";
import { takeProblems } from "./problems.ts";
import { buryDead } from "./recover.ts";
import { skipOnSignals } from "./skip.ts";
import { backlog, describeBacklog } from "./status.ts";
import { loadHandlers, signals } from "./wanted.ts";
import { Warnings } from "./warnings.ts";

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

/** Ends the turns of dead agents, runs the handlers that are owed, and sends the spool to the present endpoints. */
export async function flush(deadlineMs: number): Promise<{ flushed: Flushed; exitCode: number }> {
  const handlers = await loadHandlers();
  const db = await openIfThere();
  if (!db) return { flushed: { ended: 0, sent: 0, dropped: 0, waiting: 0 }, exitCode: exitCodes.done };
  const warnings = new Warnings();
  try {
    const { ended } = await buryDead(db);
    const lastId = newestId(db);
    const { http: endpoints, untouched } = readEndpoints();
    const options = {
      handlers,
      endpoints,
      deadlineMs: lessLockWaits(deadlineMs),
      skip: skipOnSignals(),
      warn: warnings.add,
    };
    const delivered = await new Delivery(db, { ...options, errand: "flush" }).finish({ echo: true });
    for (const { at, message } of await takeProblems(db)) warnings.add(`at ${at}: ${message}`);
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
