import type { Format } from "./format.ts";
import { addLines } from "./text.ts";

/** Only a line feed ends a line, and every character is in one. */
const split = (text: string) => text.match(/[^\n]+\n?|\n/g) ?? [];

/** A list with one entry a line, such as git's `info/exclude`. */
export const lines: Format = {
  read: (text) => split(text).map((line) => line.trimEnd()),
  add: (text, _path, _key, value) => addLines(text, text.length, [String(value)]),
  remove: (text, [index]) =>
    split(text)
      .toSpliced(index as number, 1)
      .join(""),
};
