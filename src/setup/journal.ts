/** What setup has done to each file, so that it can be undone. */

import type { Entry, FormatName } from "../edit/entries.ts";
import type { HostName } from "../hosts/profile.ts";
import type { Database } from "../store/database.ts";

export interface FileRecord {
  path: string;
  format: FormatName | null;
  original: string | null;
  written: string;
  added: Entry[];
}

export function recordOf(db: Database, path: string): FileRecord | undefined {
  const row = db.get<Omit<FileRecord, "added"> & { added: string }>("SELECT * FROM setup_files WHERE path = ?", path);
  return row && { ...row, added: JSON.parse(row.added) };
}

export function saveRecord(db: Database, project: string, host: HostName, record: FileRecord): void {
  const { path, format, original, written, added } = record;
  const sql = "INSERT OR REPLACE INTO setup_files VALUES (?, ?, ?, ?, ?)";
  db.run(sql, path, format, original, written, JSON.stringify(added));
  db.run("INSERT OR IGNORE INTO setup_uses VALUES (?, ?, ?)", project, host, path);
}

/** The files written for this project and host, and whether another project needs each too. */
export function filesUsedBy(db: Database, project: string, host: HostName): { path: string; shared: boolean }[] {
  const sql = `SELECT path, (SELECT count(*) FROM setup_uses WHERE path = own.path) AS users
    FROM setup_uses AS own WHERE project = ? AND host = ?`;
  return db.all<{ path: string; users: number }>(sql, project, host).map(({ path, users }) => ({
    path,
    shared: users > 1,
  }));
}

export async function forget(db: Database, project: string, host: HostName): Promise<void> {
  await db.write(() => {
    db.run("DELETE FROM setup_uses WHERE project = ? AND host = ?", project, host);
    db.run("DELETE FROM setup_files WHERE path NOT IN (SELECT path FROM setup_uses)");
  });
}

export async function recordFolder(db: Database, path: string): Promise<void> {
  await db.write(() => db.run("INSERT OR IGNORE INTO setup_folders VALUES (?)", path));
}

export function madeFolder(db: Database, path: string): boolean {
  return db.get("SELECT 1 FROM setup_folders WHERE path = ?", path) !== undefined;
}

export async function forgetFolder(db: Database, path: string): Promise<void> {
  await db.write(() => db.run("DELETE FROM setup_folders WHERE path = ?", path));
}
