import { statSync } from "node:fs";

/** When a file last changed, in epoch milliseconds. Undefined if it is not there. */
export function modifiedAt(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}
