/** Reads another program's log or transcript, which can be gigabytes, a piece at a time. */
import { nodeFs } from "./files.ts";

/** Little memory, and more than nearly any line. A longer line gets a larger read. */
const chunkBytes = 1024 * 1024;

/** A reader that starts at the end seldom wants much. */
const backChunkBytes = 64 * 1024;

/** Above a line that holds several images. */
export const lineBytesMax = 32 * 1024 * 1024;

export interface LongFile extends Disposable {
  /** As it was when opened. */
  size: number;
  read(at: number, bytes: number): Buffer;
}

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

export function openLongFile(path: string | null): LongFile | undefined {
  const { closeSync, openSync, readSync } = nodeFs();
  const size = readableSize(path);
  if (path === null || size === undefined) return undefined;
  const fd = openSync(path, "r");
  return {
    size,
    read(at, bytes) {
      const buffer = Buffer.allocUnsafe(Math.min(bytes, size - at));
      return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, at));
    },
    [Symbol.dispose]: () => closeSync(fd),
  };
}

/** The last bytes as text. Empty for a file that cannot be read. */
export function tailOf(path: string | null, bytes: number): string {
  using file = openLongFile(path);
  return file?.read(Math.max(0, file.size - bytes), bytes).toString() ?? "";
}

/**
 * The lines after byte `from` that hold `wanted`, some at a time, each time with where to go on. A line that is still
 * being written is given, and will be again. One over the limit is given in pieces, as if each were a line.
 */
export function* linesWith(file: LongFile, wanted: string, from: number): Generator<{ lines: string[]; next: number }> {
  for (let at = from, bytes = chunkBytes; at < file.size; ) {
    const chunk = file.read(at, bytes);
    const last = chunk.length < bytes;
    const whole = chunk.lastIndexOf(10) + 1 || (chunk.length < lineBytesMax ? 0 : chunk.length);
    if (whole === 0 && !last) {
      bytes *= 2;
      continue;
    }
    const text = last ? chunk : chunk.subarray(0, whole);
    const lines = [];
    for (let found = text.indexOf(wanted); found >= 0; ) {
      const end = text.indexOf(10, found) + 1 || text.length;
      lines.push(text.toString("utf8", text.lastIndexOf(10, found) + 1, end));
      found = text.indexOf(wanted, end);
    }
    at += whole;
    yield { lines, next: at };
    if (last) return;
  }
}

/** Each line with the byte that it starts at, the last first. One over the limit is passed over. */
export function* linesFromEnd(file: LongFile): Generator<{ line: string; start: number }> {
  /** The line's pieces so far, the last first. */
  let pieces: Buffer[] = [];
  let lineEnd = file.size;
  for (let end = file.size; end > 0; ) {
    const at = Math.max(0, end - backChunkBytes);
    let chunk = file.read(at, end - at);
    for (let more = true; more; ) {
      const lineBreak = chunk.lastIndexOf(10);
      const start = at + lineBreak + 1;
      if (lineEnd - start > lineBytesMax) pieces = [];
      else pieces.push(chunk.subarray(lineBreak + 1));
      more = lineBreak >= 0;
      if (!more && at > 0) break;
      yield { line: Buffer.concat(pieces.reverse()).toString(), start };
      [pieces, lineEnd, chunk] = [[], start - 1, chunk.subarray(0, lineBreak)];
    }
    end = at;
  }
}
