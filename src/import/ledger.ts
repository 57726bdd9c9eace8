/**
 * What has been imported, so that a second run brings back nothing that was pruned, removed or left since. Only a store
 * that has had an import has the table.
 */
import type { Database } from "../store/database.ts";

export function prepareLedger(db: Database): void {
  db.exec("CREATE TABLE IF NOT EXISTS imported (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID");
}

/** Gives a way to look up what `record` has stored. */
export function ledgerOf(db: Database): (key: string) => string | undefined {
  if (!db.get("SELECT 1 FROM sqlite_master WHERE name = 'imported'")) return () => undefined;
  return (key) => db.get<{ value: string }>("SELECT value FROM imported WHERE key = ?", key)?.value;
}

export function record(db: Database, key: string, value = ""): void {
  db.run("REPLACE INTO imported VALUES (?, ?)", key, value);
}
