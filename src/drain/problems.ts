/** What went wrong where nobody was watching. `doctor` shows it, and the next `belay drain` prints and clears it. */

import type { Database } from "../store/database.ts";
import { iso, wallMs } from "../time.ts";

/** Enough to see a pattern. */
const problemsMax = 50;

export interface Problem {
  at: string;
  message: string;
}

/** Call it in a transaction. */
export function recordProblem(db: Database, message: string): void {
  db.run("DELETE FROM drain_problems WHERE message = ?", message);
  const id = db.insert("INSERT INTO drain_problems (at, message) VALUES (?, ?)", wallMs(), message);
  db.run("DELETE FROM drain_problems WHERE id <= ?", id - problemsMax);
}

export function readProblems(db: Database): Problem[] {
  return db
    .all<{ at: number; message: string }>("SELECT at, message FROM drain_problems ORDER BY id")
    .map(({ at, message }) => ({ at: iso(at), message }));
}

export function takeProblems(db: Database): Promise<Problem[]> {
  return db.write(() => {
    const problems = readProblems(db);
    db.run("DELETE FROM drain_problems");
    return problems;
  });
}
