/** What runs, or should, with nobody looking. */
import { describeBacklog, drainStatus } from "../drain/status.ts";
import { RefusedError } from "../errors.ts";
import { watchdogHealth } from "../pane/health.ts";
import { reap } from "../reap/reap.ts";
import { looking } from "../store/existing.ts";
import { ago } from "../time.ts";
import { fault, note, ok, type Verdict } from "./finding.ts";

export async function checkOrphans(): Promise<Verdict[]> {
  try {
    const orphans = (await reap({ dryRun: true })).filter(({ action }) => action === "would-reap");
    if (orphans.length === 0) return [ok("no watcher has outlived its agent")];
    return orphans.map(({ pid, name, reason }) =>
      fault(`watcher ${pid}${name ? ` of ${name}` : ""} is an orphan: ${reason}`, "belay reap"),
    );
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    return [note("not checked, since some processes are hidden from here", "run belay doctor outside the sandbox")];
  }
}

export function checkWatchdog(): Promise<Verdict[]> {
  return looking(async (db) => {
    if (!db) return [];
    const { ok: healthy, detail, fix = "belay pane --daemon" } = watchdogHealth(db);
    return [healthy ? ok(detail) : fault(detail, fix)];
  });
}

export async function checkTelemetry(): Promise<Verdict[]> {
  const status = await drainStatus();
  const fix = "belay drain";
  const verdicts = status.problems.map(({ at, message }) => fault(`${ago(Date.parse(at))}: ${message}`, fix));
  if (status.requests > 0) {
    verdicts.push(
      fault(describeBacklog(status, undefined), `with the collector up and its OTEL_ variables set: ${fix}`),
    );
  }
  return verdicts.length > 0 ? verdicts : [ok("nothing waits in the spool")];
}
