/** Settings that are made from a declaration elsewhere, as by Nix's Home Manager, and linked from a read-only store. */
import { isLinkToReadOnly, readSettings } from "../edit/disk.ts";
import { addEntry, formats, holds } from "../edit/entries.ts";
import { withoutMark } from "../edit/mark.ts";
import type { Caveat, OwnFile, SharedFile } from "../hosts/setup-profile.ts";

export function isDeclared(file: SharedFile | OwnFile): file is SharedFile {
  return "entries" in file && isLinkToReadOnly(file.path);
}

/** What the user has yet to declare, in the file's own format. */
export function linesToDeclare({ path, what, format, entries }: SharedFile): Caveat[] {
  const data = formats[format].read(withoutMark(readSettings(path)));
  const lacking = entries.filter((entry) => !holds(data, entry));
  if (lacking.length === 0) return [];
  const lines = lacking.reduce((text, entry) => addEntry(formats[format], text, entry), "").trim();
  const detail = `${path} links to a read-only file, which lacks ${what}`;
  return [{ detail, fix: `add this where that file is declared:\n${lines}`, fault: true }];
}
