/** What a person should hear of. Each stays, for `doctor`, until it is dismissed. */

import { isLinked } from "../hub/local/linked.ts";
import { log } from "../log.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";

export type ProblemKind =
  /** Changes were missed. `late` is the same for a new machine, which never had them to lose. */
  | "gap"
  | "late"
  /** A change that could not be applied, or sent. Its bytes are kept. */
  | "aside"
  | "unsent"
  /** A room gave its name up to a member. */
  | "moved";

/** Gives `detail`. */
export function noteProblem(db: Database, kind: ProblemKind, detail: string, bytes: Uint8Array | null = null): string {
  db.run("INSERT INTO link_problems (at, kind, detail, bytes) VALUES (?, ?, ?, ?)", wallMs(), kind, detail, bytes);
  return detail;
}

export async function warnOf(details: string[]): Promise<void> {
  for (const detail of details) await log.warn(detail, "See: belay doctor");
}

/** The latest of each kind, with the count of that kind. */
export function problems(db: Database): { kind: ProblemKind; count: number; at: number; detail: string }[] {
  return db.all("SELECT kind, count(*) AS count, max(id), at, detail FROM link_problems GROUP BY kind ORDER BY id");
}

export async function dismissProblems(db: Database): Promise<number> {
  return db.write(() => (isLinked(db) ? db.run("DELETE FROM link_problems") : 0));
}
