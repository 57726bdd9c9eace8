import { env } from "../env.ts";
import { liveness } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import type { Delivered } from "./delivery.ts";
import { type Report, record } from "./events/record.ts";
import { type Run, readRun } from "./events/runs.ts";
import { Ledger } from "./events/session.ts";
import { me } from "./me.ts";
import type { SettleOptions } from "./settle.ts";
import { mayHaveHandlers, wrapperVariable } from "./wanted.ts";

export interface EmitOptions extends SettleOptions {
  /** Run the handlers here and wait for them, in place of handing the event on. */
  wait: boolean;
  /** Finds the owner of a script's event, which only matters outside a wrapper. */
  findOwner?(db: Database): string | undefined;
}

export interface Emitted {
  /** False for a repeat. */
  fired: boolean;
  delivered?: Delivered;
}

/** The run that this process is in, unless its wrapper has gone. */
function currentRun(db: Database): Run | undefined {
  const wrapper = env(wrapperVariable);
  return wrapper && liveness(wrapper) !== "dead" ? readRun(db, wrapper) : undefined;
}

/** SIGURG is ignored by default, so it could harm no other process. A wrapper out of sight finds the rows by itself. */
function ring({ wrapper }: Run): void {
  try {
    if (liveness(wrapper) === "alive") process.kill(Number.parseInt(wrapper, 10), "SIGURG");
  } catch {
    // It has just ended, and took the rows as it did.
  }
}

/** Stores an event, and sees to its delivery. */
export async function emit(report: Report, { wait, findOwner, ...options }: EmitOptions): Promise<Emitted> {
  const db = await openPrivateStore();
  try {
    const handled = mayHaveHandlers();
    // Read under the write lock, so that nothing is left for a wrapper that has already drained.
    const { run, ledger, fired } = db.write(() => {
      const run = currentRun(db);
      const owner = report.owner ?? (run ? undefined : findOwner?.(db));
      const events = run && !(wait && handled) ? run.wrapper : handled ? me() : undefined;
      const ledger = new Ledger(db, { events, spans: run?.wrapper ?? (wait ? me() : null) });
      return { run, ledger, fired: record(ledger, { ...report, owner }, run) };
    });
    if (ledger.events + ledger.spans === 0) return { fired };
    if (run) ring(run);
    if (wait) {
      const { settle } = await import("./settle.ts");
      return { fired, delivered: await settle(db, { ...options, ...(run && { endpoints: [] }) }) };
    }
    if (!run) (await import("./background.ts")).startInBackground(options.deadlineMs);
    return { fired };
  } finally {
    db.close();
  }
}
