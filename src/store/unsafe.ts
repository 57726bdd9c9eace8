/** Places and files with which SQLite could lose mail, or be led astray. */
import { RefusedError } from "../errors.ts";
import { exists, readLink } from "../runtime/files.ts";
import { sharedFilesystem } from "../runtime/filesystem.ts";
import { companions } from "./file.ts";

export function refuseShared(folder: string): void {
  const type = sharedFilesystem(folder);
  if (!type) return;
  throw new RefusedError(
    `${folder} is on a shared filesystem (${type}), where SQLite's write-ahead log can lose mail`,
    {
      hint: "set BELAY_HOME to a folder on a local disk, and reach it from elsewhere with: belay hub serve",
    },
  );
}

export function refuseLink(path: string): void {
  if (readLink(path) === undefined) return;
  throw new RefusedError(`${path} is a symbolic link, which Belay does not follow`, {
    hint: "put the real one there, or set BELAY_HOME to move the whole state folder",
  });
}

/** A WAL store has none. SQLite would replay one, and some versions delete whatever file its last record names. */
function refuseJournal(path: string): void {
  if (!exists(path)) return;
  throw new RefusedError(`${path} is a rollback journal, which Belay's stores do not use`, {
    hint: "the store was left untouched: close any sqlite3 shell that has it open, or else move the journal aside",
  });
}

/** Refuses files that SQLite would follow or obey. */
export function refuseStrays(path: string): void {
  for (const suffix of ["", ...companions]) refuseLink(path + suffix);
  refuseJournal(`${path}-journal`);
}
