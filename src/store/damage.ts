/**
 * Checking a whole store takes too long for every command, so whoever meets damage leaves a mark beside the file, and
 * from then on everyone refuses it.
 */
import { resultCode } from "#runtime/sqlite";
import { orUndefined, RefusedError } from "../errors.ts";
import { exists, nodeFs } from "../runtime/files.ts";

/** What it takes of a connection to check its store. */
export interface Checked {
  get<Row>(sql: string): Row | undefined;
  condemn(problem: string): Error;
}

const sqliteCorrupt = 11;
const sqliteNotADatabase = 26;

export const isDamage = (error: unknown) => [sqliteCorrupt, sqliteNotADatabase].includes(resultCode(error) ?? 0);

export function damaged(path: string, problem: string): RefusedError {
  const way = path.endsWith("/mail.db") ? "restore a backup with belay hub restore FILE, salvage it, or move" : "move";
  return new RefusedError(`the store ${path} is damaged: ${problem}`, {
    hint: `it was left untouched: ${way} it and its -wal file aside to start afresh`,
  });
}

/** What SQLite finds wrong first. Without `indexes`, it does not compare them with their tables, and is much quicker. */
export function findDamage(db: Checked, { indexes }: { indexes: boolean }): string | undefined {
  try {
    const [verdict] = Object.values(db.get<object>(`PRAGMA ${indexes ? "integrity" : "quick"}_check(1)`) ?? {});
    return verdict === "ok" ? undefined : String(verdict).replace(/^\*\*\*.*\n/, "");
  } catch (error) {
    if (!isDamage(error)) throw error;
    return (error as Error).message;
  }
}

export const markOf = (path: string) => `${path}-damaged`;

export function markDamaged(path: string): void {
  const { writeFileSync, rmSync } = nodeFs();
  // A folder that takes no mark takes no mail either.
  orUndefined(() => {
    rmSync(markOf(path), { force: true });
    writeFileSync(markOf(path), "", { flag: "wx", mode: 0o600 });
  });
}

/** A file that has changed since it was marked may have been mended, which only `db` can tell. */
export function refuseMarked(path: string, db?: Checked): void {
  if (!exists(markOf(path))) return;
  const { lstatSync, rmSync } = nodeFs();
  const markedAt = lstatSync(markOf(path), { throwIfNoEntry: false })?.mtimeMs;
  if (markedAt === undefined) return;
  // Deno gives the first in whole seconds.
  const { ctimeMs, mtimeMs } = lstatSync(path);
  if (Math.max(ctimeMs, mtimeMs) <= markedAt) throw damaged(path, "an earlier command could not read part of it");
  if (!db) return;
  const problem = findDamage(db, { indexes: true });
  if (problem) throw db.condemn(problem);
  orUndefined(() => rmSync(markOf(path)));
}

/** Whether the write-ahead log has the page that holds byte `offset`. See sqlite.org/fileformat.html. */
function isInLog(path: string, offset: number): boolean {
  const { openSync, readSync, closeSync, constants } = nodeFs();
  const fd = orUndefined(() =>
    openSync(`${path}-wal`, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
  );
  if (fd === undefined) return false;
  try {
    const [header, frame] = [Buffer.alloc(32), Buffer.alloc(24)];
    readSync(fd, header, 0, header.length, 0);
    const pageBytes = header.readUInt32BE(8);
    for (let at = header.length; pageBytes && readSync(fd, frame, 0, frame.length, at) === frame.length; ) {
      // Frames with another salt are left over from before the log last began again.
      if (!frame.subarray(8, 16).equals(header.subarray(16, 24))) break;
      if (frame.readUInt32BE(0) === Math.floor(offset / pageBytes) + 1) return true;
      at += frame.length + pageBytes;
    }
    return false;
  } finally {
    closeSync(fd);
  }
}

/** SQLite reads the missing end of a page as zeros. A checkpoint that ran out of room leaves one too, but harmlessly. */
export function isCut(path: string, bytes: number, pageBytes: number): boolean {
  return bytes === 0 || (bytes % pageBytes !== 0 && !isInLog(path, bytes));
}
