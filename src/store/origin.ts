/**
 * When a mail store was made. A token names a row, and another store would give that row to somebody else. This is no
 * step of the format, so that an older Belay still opens the store.
 */
import { wallMs } from "../time.ts";
import type { Database } from "./database.ts";

export function recordOrigin(db: Database): void {
  db.exec("CREATE TABLE origin (made_at INTEGER NOT NULL)");
  db.run("INSERT INTO origin VALUES (?)", wallMs());
}

/** Zero for a store that an older Belay made. */
export function originOf(db: Database): number {
  if (!db.get("SELECT 1 FROM sqlite_master WHERE name = 'origin'")) return 0;
  return Number(db.get<{ made_at: number }>("SELECT made_at FROM origin")?.made_at) || 0;
}
