import { withFile } from "../runtime/long-file.ts";
import { markerLead, markersIn } from "./frame.ts";

/** Little memory, and more than nearly any line. A longer line gets a larger read. */
const chunkBytes = 1024 * 1024;

/** Above a line that holds several images. A longer one is searched in pieces, as if each were a line. */
export const lineBytesMax = 32 * 1024 * 1024;

/** The markers on the lines after byte `from` that `entered` accepts, and where to go on next time. */
export function scanTranscript(path: string | null, from: number, entered = (_line: string) => true) {
  const markers: string[] = [];
  const scanned = withFile(path, (read, size) => {
    // A shorter file has been rewritten, as compaction does.
    let at = from > size ? 0 : from;
    for (let bytes = chunkBytes; at < size; ) {
      const chunk = read(at, bytes);
      const last = chunk.length < bytes;
      const whole = chunk.lastIndexOf(10) + 1 || (chunk.length < lineBytesMax ? 0 : chunk.length);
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
