import { stateDir } from "../paths.ts";
import { exists } from "../runtime/files.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import type { Backlog } from "./otlp/spool.ts";
import { type Problem, readProblems } from "./problems.ts";

export interface DrainStatus extends Backlog {
  oldestAt?: string;
  /** Failures of handlers and exports that ran in the background. */
  problems: Problem[];
}

/** The store, or undefined if there is none yet: looking must not make one. */
export async function openIfThere(): Promise<Database | undefined> {
  return exists(`${stateDir()}/private.db`) ? openPrivateStore() : undefined;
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

export async function drainStatus(): Promise<DrainStatus> {
  const db = await openIfThere();
  if (!db) return { requests: 0, bytes: 0, problems: [] };
  try {
    const oldest = db.get<{ at: number }>("SELECT at FROM drain_spool ORDER BY id LIMIT 1");
    const oldestAt = oldest && new Date(oldest.at).toISOString();
    return { ...backlog(db, Number.MAX_SAFE_INTEGER), oldestAt, problems: readProblems(db) };
  } finally {
    db.close();
  }
}
