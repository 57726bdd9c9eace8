import { ensureSupervisor } from "../agents/supervisor/start.ts";
import { errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { formatIdentity, identify, liveness } from "../process/identity.ts";
import { endingSignals } from "../runtime/signals.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { every, pause, wallMs } from "../time.ts";
import { check } from "./check.ts";
import { writeLog } from "./log.ts";
import { loadRecords } from "./record.ts";
import type { PaneResult } from "./results.ts";
import { covers, type Settings } from "./settings.ts";
import type { Server } from "./tmux/listing.ts";
import { serverPid } from "./tmux/listing.ts";
import { listPanes } from "./tmux/observe.ts";
import { beat, dropHeartbeat, needsWatching } from "./watchdogs.ts";

/** A watchdog that ends with its panes does so within a second of their server. */
const serverLookMs = 700;

interface DaemonOptions {
  /** End once no pane is left to watch. */
  untilEmpty: boolean;
  /** Given the first check's results, and from then on what changed. */
  show(results: PaneResult[]): void;
}

/** Runs until a signal, which lets a check that is under way finish. A second signal does not wait. */
export async function keepChecking(settings: Settings, { untilEmpty, show }: DaemonOptions): Promise<void> {
  const stop = new AbortController();
  for (const signal of endingSignals()) process.once(signal, () => stop.abort());
  // The supervisor's word that there is cause for a check.
  let called = new AbortController();
  process.on("SIGURG", () => called.abort());
  let socket = (await listPanes()).socket ?? null;
  const db = await openPrivateStore();
  const self = identify(process.pid);
  // One that only looks must not pass for one that acts.
  const identity = self && !settings.dryRun ? formatIdentity(self) : undefined;
  const pulse = (failure: string | null) =>
    identity && beat(db, { ...settings, process: identity, socket, beatAt: wallMs(), failure });
  await pulse(null);
  try {
    let lastFailure: string | null = null;
    for (let repeated = false; !stop.signal.aborted; repeated = true) {
      called = new AbortController();
      const outcome = await check(settings, { repeated }).catch((error: unknown) => {
        // A mistake that is there from the start is the user's to mend now. A later one may pass.
        if (!repeated) throw error;
        return errorMessage(error);
      });
      const failure = typeof outcome === "string" ? outcome : null;
      if (failure && failure !== lastFailure) await Promise.all([log.error(failure), writeLog(`error: ${failure}`)]);
      lastFailure = failure;
      if (typeof outcome !== "string") {
        socket = outcome.server.socket ?? socket;
        if (!repeated || outcome.changes.length > 0) show(repeated ? outcome.changes : outcome.results);
        if (untilEmpty && outcome.results.length === 0 && (await retire(db, identity, socket, settings))) return;
      }
      await pulse(failure);
      if (identity && typeof outcome !== "string" && outcome.results.some(({ host }) => host)) await ensureSupervisor();
      await rest(
        settings.intervalMs,
        AbortSignal.any([stop.signal, called.signal]),
        untilEmpty && typeof outcome !== "string" ? outcome.server : undefined,
      );
    }
  } finally {
    if (identity) await db.write(() => dropHeartbeat(db, identity));
    db.close();
  }
}

/** Waits out the interval, or only until `server` has gone. */
async function rest(intervalMs: number, signal: AbortSignal, server: Server | undefined): Promise<void> {
  const own = server && identify(serverPid(server.id));
  const gone = new AbortController();
  const stopLooking = own && every(serverLookMs, () => liveness(own) === "dead" && gone.abort());
  await pause(intervalMs, AbortSignal.any([signal, gone.signal]));
  if (stopLooking) stopLooking();
}

/** In one transaction with the look, so that an agent which is started just now is seen here or gets another watchdog. */
function retire(db: Database, identity: string | undefined, socket: string | null, { sessions }: Settings) {
  return db.write(() => {
    if (loadRecords(db, socket ?? "").some((pane) => needsWatching(pane) && covers(sessions, pane.session)))
      return false;
    if (identity) dropHeartbeat(db, identity);
    return true;
  });
}
