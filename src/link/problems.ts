/** What a person should hear of. Each stays, for `doctor`, until it is dismissed. */

import { isLinked } from "../hub/local/linked.ts";
import { log } from "../log.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";

export type ProblemKind =
  /** Changes were missed. `late` is the same for a new machine, which never had them to lose. */
  | "gap"
  | "late"
  /** The stream has lost an entry that this machine sent. */
  | "lost"
  /** A change that could not be applied, or sent. Its bytes are kept. */
  | "aside"
  | "unsent"
  /** Entries that were set aside have been deleted to make room. */
  | "overflow"
  /** A room gave its name up to a member. */
  | "moved";

/** Gives `detail`. */
export function noteProblem(db: Database, kind: ProblemKind, detail: string, bytes: Uint8Array | null = null): string {
  db.run("INSERT INTO link_problems (at, kind, detail, bytes) VALUES (?, ?, ?, ?)", wallMs(), kind, detail, bytes);
  return detail;
}

export function lastProblem(db: Database): number {
  return db.get<{ id: number | null }>("SELECT max(id) AS id FROM link_problems")?.id ?? 0;
}

export function problemsSince(db: Database, id: number): string[] {
  return db.all<{ detail: string }>("SELECT detail FROM link_problems WHERE id > ?", id).map(({ detail }) => detail);
}

export function hasProblem(db: Database, kind: ProblemKind): boolean {
  return db.get("SELECT 1 FROM link_problems WHERE kind = ?", kind) !== undefined;
}

/** Of each kind. Enough for days beside a newer Belay, and few enough to try again at each start. */
export const problemsMax = 1_000;
export const problemBytesMax = 64 * 1024 * 1024;

/** Deletes the oldest of a kind that has too many. Gives whether it had. */
export function trimProblems(db: Database, kind: ProblemKind): boolean {
  const sql = "SELECT id, coalesce(length(bytes), 0) AS size FROM link_problems WHERE kind = ? ORDER BY id DESC";
  let bytes = 0;
  const over = db.all<{ id: number; size: number }>(sql, kind).find(({ size }, index) => {
    bytes += size;
    return index >= problemsMax || bytes > problemBytesMax;
  });
  if (over) db.run("DELETE FROM link_problems WHERE kind = ? AND id <= ?", kind, over.id);
  return over !== undefined;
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
