/** Reads a host's transcript, which can be gigabytes, a piece at a time. */
import { nodeFs } from "../runtime/files.ts";
import { markerLead, markersIn } from "./markers.ts";

const chunkBytes = 1024 * 1024;

/** Enough for the last few entries. */
const tailBytes = 256 * 1024;

/** Hosts make the file only when there is something to put in it, and one that cannot be read must not stop the mail. */
export function transcriptSize(path: string | null): number | undefined {
  const { accessSync, constants, statSync } = nodeFs();
  try {
    accessSync(path ?? "", constants.R_OK);
    const stats = statSync(path ?? "");
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

function withFile<Result>(
  path: string | null,
  use: (read: (at: number, bytes: number) => Buffer, size: number) => Result,
) {
  const { closeSync, openSync, readSync } = nodeFs();
  const size = transcriptSize(path);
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

export function transcriptTail(path: string | null): string {
  return withFile(path, (read, size) => read(Math.max(0, size - tailBytes), tailBytes).toString()) ?? "";
}

/** The markers on the lines after byte `from` that `entered` accepts, and where to go on next time. */
export function scanTranscript(path: string | null, from: number, entered = (_line: string) => true) {
  const markers: string[] = [];
  const scanned = withFile(path, (read, size) => {
    // A shorter file has been rewritten, as compaction does.
    let at = from > size ? 0 : from;
    for (let bytes = chunkBytes; at < size; ) {
      const chunk = read(at, bytes);
      const last = chunk.length < bytes;
      const whole = chunk.lastIndexOf(10) + 1;
      if (whole === 0 && !last) {
        bytes *= 2;
        continue;
      }
      const text = last ? chunk : chunk.subarray(0, whole);
      const lines = text.includes(markerLead) ? text.toString().split("\n") : [];
      markers.push(...lines.filter((line) => line.includes(markerLead) && entered(line)).flatMap(markersIn));
      // A line that is still being written is read again.
      at += whole;
      if (last) break;
    }
    return at;
  });
  return { markers, scanned: scanned ?? from };
}
