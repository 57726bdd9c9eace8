/**
 * Holds in the mail store, which a sandbox can write. So a path here is only ever compared, and a worktree is known by
 * a digest of its folder.
 */

import { beingRestarted } from "../../agents/reduce.ts";
import { hasTasks } from "../../hub/tasks/glance.ts";
import type { Database } from "../../store/database.ts";

/** Enough for every folder of a large change. A folder takes one, whatever is in it. */
export const holdsPerNameMax = 500;

/** Of everyone's holds, and of the releases that are remembered, so that one answer can hold them all. */
export const rowsMax = 5000;

/** The longest path on macOS. */
export const holdCharactersMax = 1024;

export interface Hold {
  name: string;
  project: string;
  worktree: string;
  path: string;
  /** The task that it was held for. */
  task: string | null;
  since: number;
  /** The hub has heard that its agent died, and of no restart. */
  dead: boolean;
}

/** Frees the edits that were noted until `at`, which a sandbox cannot reach itself. With no name, everyone's. */
export interface Release {
  name: string | null;
  worktree: string;
  path: string;
  at: number;
}

export function hasHolds(db: Database): boolean {
  return db.get("SELECT 1 FROM sqlite_master WHERE name = 'hold_format'") !== undefined;
}

/** SQL for "the hold `h` of the name `n` lasts": it was for no task, or for one that the name still has. */
export function lasts(db: Database): string {
  const owned = "EXISTS (SELECT 1 FROM tasks t WHERE t.id = h.task AND NOT t.closed AND t.owner = n.name)";
  return `(NOT n.removed AND (h.task IS NULL OR ${hasTasks(db) ? owned : "0"}))`;
}

/** All of them, or those on exactly these paths. */
export function findHolds(db: Database, paths?: string[]): Hold[] {
  if (!hasHolds(db)) return [];
  const only = paths ? "AND h.path IN (SELECT value FROM json_each(?))" : "";
  return db
    .all<Hold>(
      `SELECT n.name, project, worktree, path, task, since, n.state IS 'dead' AND n.reason IS NOT ? AS dead
       FROM holds h CROSS JOIN names n ON n.id = h.member WHERE ${lasts(db)} ${only} LIMIT ${rowsMax}`,
      ...[beingRestarted, ...(paths ? [JSON.stringify(paths)] : [])],
    )
    .map((hold) => ({ ...hold, dead: Boolean(hold.dead) }));
}

export function findReleases(db: Database): Release[] {
  const sql = `SELECT nullif(name, '') AS name, worktree, path, at FROM releases LIMIT ${rowsMax}`;
  return hasHolds(db) ? db.all<Release>(sql) : [];
}
