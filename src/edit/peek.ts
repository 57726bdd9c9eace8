import { readSettings } from "./disk.ts";
import { type FormatName, formats } from "./entries.ts";
import { Unreadable } from "./formats/format.ts";
import { withoutMark } from "./mark.ts";

/** The data in a file that Belay only looks at. One that cannot be read is its host's to complain about. */
export function peek(path: string, format: FormatName): unknown {
  try {
    return formats[format].read(withoutMark(readSettings(path)));
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}
