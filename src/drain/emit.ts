import { env } from "../env.ts";
import { liveness, ownIdentity, pidOf } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { lessLockWaits, lockWaitedMs } from "../store/waiting.ts";
import type { DeliverOwnOptions } from "./deliver-own.ts";
import type { Delivered } from "./delivery.ts";
import { type Report, record } from "./events/record.ts";
import { readRun } from "./events/runs.ts";
import { Ledger } from "./events/session.ts";
import { deadlineMsDefault, isAwaited } from "./library/events.ts";
import { mayHaveHandlers, wrapperVariable } from "./wanted.ts";

interface EmitOptions extends DeliverOwnOptions {
  /** Run the handlers here and wait for them, in place of handing the event on. */
  wait: boolean;
  /** Finds the owner of a script's event, which only matters outside a wrapper. */
  findOwner?(db: Database): string | undefined;
}

interface Emitted {
  /** False for a repeat. */
  fired: boolean;
  delivered?: Delivered;
}

/** An end event that a host did not wait for can come after its wrapper has fired the same. */
function isLate({ type, host, owner }: Report): boolean {
  return Boolean(host) && isAwaited(type) && (!owner || liveness(owner) === "dead");
}

/** SIGURG is ignored by default, so it could harm no other process. A wrapper out of sight finds the rows by itself. */
function ring(wrapper: string): void {
  try {
    if (liveness(wrapper) === "alive") process.kill(pidOf(wrapper), "SIGURG");
  } catch {
    // It has just ended, and took the rows as it did.
  }
}

/** Records the event as someone's to deliver: the wrapper's if there is one, else this process's. */
function store(db: Database, report: Report, { wait, findOwner }: EmitOptions) {
  const wrapper = env(wrapperVariable);
  const run = wrapper ? readRun(db, wrapper) : undefined;
  const courier = run && liveness(run.wrapper) !== "dead" ? run.wrapper : undefined;
  const here = mayHaveHandlers() ? ownIdentity() : undefined;
  const holders = {
    events: wait ? (here ?? courier) : (courier ?? here),
    spans: courier ?? (wait && !run ? ownIdentity() : null),
  };
  const ledger = new Ledger(db, holders);
  const owner = report.owner ?? (run ? undefined : findOwner?.(db));
  const fired = !(wrapper && !run && isLate(report)) && record(ledger, { ...report, owner }, run);
  return { fired, inRun: run !== undefined, courier, queued: ledger.events + ledger.spans > 0 };
}

/** Stores an event, and sees to its delivery. */
export async function emit(report: Report, options: EmitOptions): Promise<Emitted> {
  const before = lockWaitedMs();
  const db = await openPrivateStore();
  try {
    // The run is read under the write lock, so that nothing is left for a wrapper that has already drained.
    const { fired, inRun, courier, queued } = await db.write(() => store(db, report, options));
    if (courier && queued) ring(courier);
    if (options.wait && fired) {
      // In a run the variables name the wrapper's receiver, and sending is the wrapper's job.
      const endpoints = inRun ? [] : undefined;
      const deadlineMs = lessLockWaits(options.deadlineMs ?? deadlineMsDefault, before);
      return {
        fired,
        delivered: await (await import("./deliver-own.ts")).deliverOwn(db, { ...options, endpoints, deadlineMs }),
      };
    }
    if (!courier && queued) (await import("./background.ts")).startInBackground(options.deadlineMs);
    return { fired };
  } finally {
    db.close();
  }
}
