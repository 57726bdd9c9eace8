import { liveness } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { wallMs } from "../time.ts";
import type { Backlog } from "./otlp/spool.ts";
import { type Problem, readProblems } from "./problems.ts";

/** A collector that is up has answered by then, even after a few retries. */
const sendingMsMax = 60_000;

interface DrainStatus extends Backlog {
  /** Failures of handlers and exports that ran in the background. */
  problems: Problem[];
}

/** What is in the spool: all up to an id, or what no process is sending. */
export function backlog(db: Database, which: number | "unheld"): Backlog {
  const where = which === "unheld" ? "holder IS NULL" : `id <= ${which}`;
  return db.get(`SELECT count(*) AS requests, total(bytes) AS bytes FROM drain_spool WHERE ${where}`) as Backlog;
}

export function describeBacklog({ requests }: Backlog, problem: string | undefined): string {
  const count = requests === 1 ? "1 telemetry request waits" : `${requests} telemetry requests wait`;
  return `${count} in the spool for a later belay drain${problem ? `; ${problem}` : ""}`;
}

/** Every request passes through the spool, so a fresh one that a running process is sending does not count. */
function stranded(db: Database): Backlog {
  const holders = db.all<{ holder: string }>("SELECT DISTINCT holder FROM drain_spool WHERE holder IS NOT NULL");
  const running = holders.map(({ holder }) => holder).filter((holder) => liveness(holder) !== "dead");
  const sql = `SELECT count(*) AS requests, total(bytes) AS bytes FROM drain_spool
    WHERE holder IS NULL OR at < ? OR holder NOT IN (SELECT value FROM json_each(?))`;
  return db.get(sql, wallMs() - sendingMsMax, JSON.stringify(running)) as Backlog;
}

export function drainStatus(): Promise<DrainStatus> {
  return looking((db) =>
    db ? { ...stranded(db), problems: readProblems(db) } : { requests: 0, bytes: 0, problems: [] },
  );
}
