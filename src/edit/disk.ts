import { isUtf8 } from "node:buffer";
import {
  chownSync,
  closeSync,
  existsSync,
  fchmodSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { errorCode, errorMessage, orUndefined } from "../errors.ts";
import { isWritable, readBytes, readLink, realPath } from "../runtime/files.ts";
import { syncPath } from "../runtime/sync.ts";
import { Unreadable } from "./formats/format.ts";

/** As many links as Linux follows. */
const linksMax = 40;

/** The file that a write to `path` lands in, even if it is not there yet. People link settings into a dotfiles folder. */
export function destination(path: string, links = 0): string {
  const target = links < linksMax ? readLink(path) : undefined;
  const folder = realPath(dirname(path)) ?? destination(dirname(path), links);
  return target === undefined ? resolve(folder, basename(path)) : destination(resolve(folder, target), links + 1);
}

/** A settings file's exact text, or null if there is none. */
export function readSettings(path: string): string | null {
  try {
    if (!statSync(path).isFile()) throw new Unreadable("it is not a file");
    const bytes = readBytes(path);
    if (!bytes) return null;
    if (!isUtf8(bytes)) throw new Unreadable("it is not UTF-8");
    return Buffer.from(bytes).toString();
  } catch (error) {
    if (errorCode(error) === "ENOENT") return null;
    throw new Unreadable(errorMessage(error).replace(path, "it"));
  }
}

/** A rename would replace even a read-only file, which its owner wants left as it is. */
export function mayWrite(path: string): boolean {
  return existsSync(path) ? isWritable(path) && isWritable(dirname(path)) : isWritable(missingFolders(path).from);
}

export function isLinkToReadOnly(path: string): boolean {
  const target = readLink(path) === undefined ? undefined : realPath(path);
  return target !== undefined && !mayWrite(target);
}

/** The folders above `path` that do not exist, innermost first, and the one that they would be made in. */
export function missingFolders(path: string): { folders: string[]; from: string } {
  const folders: string[] = [];
  let from = dirname(path);
  for (; !existsSync(from); from = dirname(from)) folders.push(from);
  return { folders, from };
}

/** Has `make` fill a draft, then puts that in place in one step. A power cut leaves the old file or the new, whole. */
export function replaceFile(path: string, make: (draft: string) => void): void {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    make(draft);
    if (readLink(draft) === undefined) syncPath(draft);
    renameSync(draft, path);
    // Not every filesystem that a project can be on syncs a folder.
    orUndefined(() => syncPath(dirname(path)));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Keeps the permissions and owner of the file that it replaces. */
export function writeAtomically(path: string, text: string, newMode = 0o644): void {
  const old = statSync(path, { throwIfNoEntry: false });
  replaceFile(path, (draft) => {
    const fd = openSync(draft, "wx", old ? 0o600 : newMode);
    try {
      writeFileSync(fd, text);
      if (old) fchmodSync(fd, old.mode & 0o777);
    } finally {
      closeSync(fd);
    }
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
  });
}
