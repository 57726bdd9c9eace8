/** Reads another program's log or transcript, which can be gigabytes, a piece at a time. */
import { nodeFs } from "./files.ts";

/** Hosts make the file only when there is something to put in it, and one that cannot be read must not stop the mail. */
export function readableSize(path: string | null): number | undefined {
  const { accessSync, constants, statSync } = nodeFs();
  try {
    accessSync(path ?? "", constants.R_OK);
    const stats = statSync(path ?? "");
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

export function withFile<Result>(
  path: string | null,
  use: (read: (at: number, bytes: number) => Buffer, size: number) => Result,
) {
  const { closeSync, openSync, readSync } = nodeFs();
  const size = readableSize(path);
  if (path === null || size === undefined) return undefined;
  const fd = openSync(path, "r");
  try {
    return use((at, bytes) => {
      const buffer = Buffer.allocUnsafe(Math.min(bytes, size - at));
      return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, at));
    }, size);
  } finally {
    closeSync(fd);
  }
}

/** The last bytes as text. Empty for a file that cannot be read. */
export function tailOf(path: string | null, bytes: number): string {
  return withFile(path, (read, size) => read(Math.max(0, size - bytes), bytes).toString()) ?? "";
}
