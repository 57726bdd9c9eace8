import { errorMessage } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { type Delivered, Delivery, type DeliveryOptions } from "./delivery.ts";
import { deadlineMsDefault } from "./library/events.ts";
import { readEndpoints } from "./otlp/endpoints.ts";
import { backlog, describeBacklog } from "./status.ts";
import { loadHandlers } from "./wanted.ts";
import { Warnings } from "./warnings.ts";

export interface DeliverOwnOptions
  extends Partial<Pick<DeliveryOptions, "deadlineMs" | "skip" | "warn" | "endpoints">> {
  echo?: boolean;
}

/** Delivers what this process holds, and waits for it. A broken config holds back the handlers, and nothing else. */
export async function deliverOwn(db: Database, options: DeliverOwnOptions = {}): Promise<Delivered> {
  const warnings = new Warnings();
  const { warn = warnings.add, echo = false } = options;
  const handlers = await loadHandlers().catch((error) => {
    warn(`handlers wait for the next belay drain: ${errorMessage(error)}`);
    return undefined;
  });
  const delivery = new Delivery(db, {
    handlers,
    warn,
    endpoints: options.endpoints ?? readEndpoints().http,
    deadlineMs: options.deadlineMs ?? deadlineMsDefault,
    skip: options.skip,
    errand: "own",
  });
  const delivered = await delivery.finish({ echo });
  const waiting = backlog(db, "unheld");
  // `doctor` reads the spool itself, so only someone who is watching needs telling.
  if (delivered.problem && waiting.requests > 0 && !options.warn) warn(describeBacklog(waiting, delivered.problem));
  await warnings.written();
  return { ...delivered, failed: delivered.failed + (handlers ? 0 : 1) };
}
