/** When a file last changed, in epoch milliseconds, without loading `node:fs`. Undefined if it is not there. */
export function modifiedAt(path: string): number | undefined {
  const at = Bun.file(path).lastModified;
  // For a missing file Bun gives a time far in the future.
  return at > 0 && at < 2 ** 50 ? at : undefined;
}
