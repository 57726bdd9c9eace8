import type { Format } from "./format.ts";
import { addLines } from "./text.ts";

/** A list with one entry a line, such as git's `info/exclude`. */
export const lines: Format = {
  read: (text) => (text.match(/.*\r?\n|.+/g) ?? []).map((line) => line.trimEnd()),
  add: (text, _path, _key, value) => addLines(text, text.length, [String(value)]),
  remove: (text, [index]) => (text.match(/.*\r?\n|.+/g) ?? []).toSpliced(index as number, 1).join(""),
};
