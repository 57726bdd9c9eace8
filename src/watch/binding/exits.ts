/** Why each watcher ended. Hosts discard a watcher's stderr, so this is often the only trace. */

import { errorHint, errorMessage, RefusedError, TimeoutError } from "../../errors.ts";
import { liveness } from "../../process/identity.ts";
import { type Ending, exitsMax, type Facts, useRecords, vanished, withRecords } from "../../reap/records.ts";
import { hasPrivateStore } from "../../store/existing.ts";
import { iso, wallIso } from "../../time.ts";
import type { Exit } from "./exit-files.ts";

/** An error can quote any amount of input. */
const reasonCharactersMax = 1000;

export interface WatcherExit extends Exit {
  /** It was read from `mail/`, where any sandbox could have written it. */
  sandboxed: boolean;
}

const reasons: Record<string, string> = {
  "owner-died": "its owner exited",
  superseded: "a relaunch of the same instance took over",
  "reader-closed": "its reader closed the output",
  count: "it delivered as many messages as --count asked for",
  timeout: "its --timeout passed",
};

/** `stopped` is what a `Stop` or the delivery loop gave. */
export function endingOf(stopped: string): Ending {
  if (stopped.startsWith("SIG")) return { cause: "signal", reason: `it was sent ${stopped}` };
  const cause = stopped.replace(" ", "-");
  const reason = reasons[cause];
  return reason ? { cause, reason } : { cause: "finished", reason: stopped };
}

/** Never fails. `record` is the watcher's open record, if it got as far as having one. */
export async function logExit(facts: Facts, ending: Ending, record?: number): Promise<void> {
  const cut = { cause: ending.cause, reason: ending.reason.slice(0, reasonCharactersMax).toWellFormed() };
  const logged = await withRecords(async (records) => {
    await records.atomically(() => records.end(record ?? records.open(facts), cut));
    return true;
  });
  if (logged) return;
  const { name = null, host = null, instance = null, project = null } = facts;
  (await import("./exit-files.ts")).writeExitFile({ at: wallIso(), name, host, instance, project, ...cut });
}

let lastLogged: unknown;

/** Logs an error once, however many callers it passes on its way up. */
export async function logFailure(facts: Facts, error: unknown, record?: number): Promise<void> {
  if (error === lastLogged) return;
  lastLogged = error;
  const cause = error instanceof TimeoutError ? "timeout" : error instanceof RefusedError ? "refused" : "failed";
  await logExit(facts, { cause, reason: [errorMessage(error), errorHint(error)].filter(Boolean).join("; ") }, record);
}

/** Newest first. Changes nothing. A watcher that was killed outright is dated by its start until a sweep finds it. */
export async function recentExits(limit = exitsMax): Promise<WatcherExit[]> {
  const rows = hasPrivateStore() ? await useRecords((records) => records.all()).catch(() => []) : [];
  const logged = rows
    .filter((row) => row.ended_at !== null || liveness(row.process) === "dead")
    .reverse()
    .map(({ name, host, instance, project, cause, reason, started_at, ended_at }) => ({
      at: iso(ended_at ?? started_at),
      name,
      host,
      instance,
      project,
      cause: cause ?? vanished.cause,
      reason: reason ?? vanished.reason,
      sandboxed: false,
    }));
  const filed = (await import("./exit-files.ts")).readExitFiles().map((exit) => ({ ...exit, sandboxed: true }));
  return [...logged, ...filed].sort((a, b) => Date.parse(b.at) - Date.parse(a.at)).slice(0, limit);
}
