/** The edits that hooks have noted, in the private store. Whether one still counts is for `current.ts` to say. */
import { modifiedAt } from "#runtime/modified";
import type { ToolCall } from "../../hosts/hook-profile.ts";
import { commitOf } from "../../project/repository.ts";
import type { SqlValue } from "../../runtime/contract.ts";
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import type { ProjectFile } from "./paths.ts";

/** One agent's changes to one file. */
export interface Edit extends ProjectFile {
  name: string;
  /** When it first changed the file, and when it last began or ended an edit. */
  since: number;
  at: number;
  /** The call that has begun and not ended, and the file's stamp before it. */
  call: string | null;
  stampBefore: number;
  /** The file's stamp, and the worktree's commit, after its last edit. Null until an edit has changed the file. */
  stamp: number | null;
  head: string | null;
  /** JSON: see `Warnings`. */
  warnings: string;
}

/** Changes whenever the file does. */
export const stampOf = ({ worktree, path }: ProjectFile): number => modifiedAt(`${worktree}/${path}`) ?? 0;

/** Not every host gives its calls ids. */
export const callKey = ({ id, tool }: ToolCall = {}): string => id ?? tool ?? "";

const one = "worktree = ? AND path = ? AND name = ?";

export function findEdits(db: Database, where: string, ...values: SqlValue[]): Edit[] {
  return db.all<Edit>(`SELECT * FROM edits WHERE ${where}`, ...values);
}

/** Everyone's. */
export function editsOf(db: Database, files: ProjectFile[]): Edit[] {
  return files.flatMap(({ worktree, path }) => findEdits(db, "worktree = ? AND path = ?", worktree, path));
}

/** Before the edit, so that of two agents that start on a file at once, one is first. Call it in a transaction. */
export function beginEdit(db: Database, name: string, file: ProjectFile, call: ToolCall | undefined): void {
  db.run(
    `INSERT INTO edits VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7, NULL, NULL, '{}')
     ON CONFLICT DO UPDATE SET at = ?5, call = ?6, stampBefore = ?7`,
    ...[file.worktree, file.path, name, file.root, wallMs(), callKey(call), stampOf(file)],
  );
}

/** An edit that failed gives no claim to the file. Call it in a transaction. */
export function endEdit(db: Database, name: string, file: ProjectFile): void {
  const key = [file.worktree, file.path, name];
  const [edit] = findEdits(db, one, ...key);
  if (!edit) return;
  const stamp = stampOf(file);
  if (stamp === edit.stampBefore) {
    db.run(
      edit.stamp === null ? `DELETE FROM edits WHERE ${one}` : `UPDATE edits SET call = NULL WHERE ${one}`,
      ...key,
    );
    return;
  }
  const head = commitOf(file.worktree) ?? null;
  // After a commit or a revert these are new changes, which nobody has been warned of.
  const anew = edit.stamp !== null && edit.call !== null && (edit.head !== head || edit.stamp !== edit.stampBefore);
  db.run(
    `UPDATE edits SET call = NULL, stamp = ?, head = ?, at = ?, since = ?, warnings = ? WHERE ${one}`,
    ...[stamp, head, wallMs(), anew ? edit.at : edit.since, anew ? "{}" : edit.warnings, ...key],
  );
}

/** Call it in a transaction. */
export function saveWarnings(db: Database, { worktree, path, name }: Edit, warnings: object): void {
  db.run(`UPDATE edits SET warnings = ? WHERE ${one}`, JSON.stringify(warnings), worktree, path, name);
}

/** Unless its agent has been at the file again since it was read. Call it in a transaction. */
export function forgetEdit(db: Database, { worktree, path, name, at, call }: Edit): void {
  db.run(`DELETE FROM edits WHERE ${one} AND at = ? AND call IS ?`, worktree, path, name, at, call);
}
