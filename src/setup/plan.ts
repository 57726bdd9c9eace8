/** Decides what a file's text should become. Nothing here writes. */

import { quote } from "shlex";
import { destination, readSettings } from "../edit/disk.ts";
import { addEntry, type Entry, type FormatName, formats, holds, labelOf, locate, removeAt } from "../edit/entries.ts";
import { Unreadable } from "../edit/formats/format.ts";
import { keepingMark, withoutMark } from "../edit/mark.ts";
import { UsageError } from "../errors.ts";
import { type OwnFile, ownMark, type SharedFile } from "../hosts/setup-profile.ts";
import { installedProgram } from "../paths.ts";
import { readLink } from "../runtime/files.ts";
import { isDeclared, linesToDeclare } from "./declared.ts";
import type { FileRecord } from "./journal.ts";

export interface FilePlan {
  path: string;
  /** Null for no file. */
  before: string | null;
  after: string | null;
}

/** A hook line from a setup with another state folder, which would make every hook run twice. */
const anyHookLine = /\/bin\/belay'? hook [a-z]+ [\w.]+$/;

/** Explains a file that cannot be read or edited. */
function naming<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof Unreadable)) throw cause;
    const hint = "it was left as it is: mend it, then run belay setup again";
    throw new UsageError(`${path}: ${cause.message}`, { hint, cause });
  }
}

const has = (entries: Entry[], path: string[], label: string) =>
  entries.some((entry) => String(entry.path) === String(path) && labelOf(entry.item) === label);

/** Removes the unwanted items from the lists that `entries` are in. */
function strip(
  { format, original }: { format: FormatName; original: string | null },
  text: string | null,
  entries: Entry[],
  unwanted: (path: string[], label: string) => boolean,
): string {
  const { read } = formats[format];
  const originalData = read(withoutMark(original));
  return keepingMark(text, (body) => {
    let rest = body;
    for (const { path } of entries) {
      const next = () => locate(read(rest), path, (label) => unwanted(path, label));
      for (let at = next(); at; at = next()) rest = removeAt(formats[format], rest, at, originalData);
    }
    return rest;
  });
}

/** The text with nothing of Belay's in it: exactly what was there, plus whatever others have changed since. */
function restored(format: FormatName, text: string | null, wanted: Entry[], record?: FileRecord): string | null {
  if (text === null) return null;
  if (text === record?.written) return record.original;
  const { added = [], original = null } = record ?? {};
  // What names the installed program is Belay's even if the record of adding it is gone.
  const ours = (path: string[], label: string) =>
    has(added, path, label) || (has(wanted, path, label) && label.includes(quote(installedProgram())));
  const rest = strip({ format, original }, text, [...added, ...wanted], ours);
  return original === null && rest !== text && /^(\{\})?$/.test(rest.trim()) ? null : rest;
}

function planShared({ format, entries }: SharedFile, before: string | null, record?: FileRecord) {
  const original = restored(format, before, entries, record);
  const earlier = record?.added ?? [];
  const stale = (path: string[], label: string) =>
    !has(entries, path, label) && (has(earlier, path, label) || anyHookLine.test(label));
  const kept = strip({ format, original }, before, [...earlier, ...entries], stale);
  const lacking = (text: string | null) => {
    const data = formats[format].read(withoutMark(text));
    return entries.filter((entry) => !holds(data, entry));
  };
  const written = keepingMark(kept, (body) =>
    lacking(kept).reduce((text, entry) => addEntry(formats[format], text, entry), body),
  );
  return { format, original, written, added: lacking(original) };
}

function planOwn({ path, text }: OwnFile, before: string | null) {
  // A link that came with a repository could lead anywhere, such as to a shell's start-up file.
  const foreign = before === null ? readLink(path) !== undefined : !before.includes(ownMark);
  if (foreign) throw new Unreadable("it is in the way, and Belay did not write it");
  return { format: null, original: null, written: text, added: [] };
}

function planFile(
  file: SharedFile | OwnFile,
  recordOf: (path: string) => FileRecord | undefined,
): FilePlan & { record: FileRecord; what: string } {
  const path = destination(file.path);
  return naming(file.path, () => {
    const before = readSettings(path);
    const record = { path, ...("text" in file ? planOwn(file, before) : planShared(file, before, recordOf(path))) };
    return { path, before, after: record.written, record, what: file.what };
  });
}

/** A file that is declared elsewhere gets no plan, and so no record: what it holds is the user's. */
export function planFiles(files: (SharedFile | OwnFile)[], recordOf: (path: string) => FileRecord | undefined) {
  return {
    plans: files.filter((file) => !isDeclared(file)).map((file) => planFile(file, recordOf)),
    undeclared: files.filter(isDeclared).flatMap((file) => naming(file.path, () => linesToDeclare(file))),
  };
}

export function planRemoval(record: FileRecord): FilePlan {
  const { path, format } = record;
  return naming(path, () => {
    const before = readSettings(path);
    if (format) return { path, before, after: restored(format, before, [], record) };
    return { path, before, after: before?.includes(ownMark) ? null : before };
  });
}
