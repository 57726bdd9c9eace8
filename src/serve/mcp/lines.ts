/** Results as lines of text, small enough that no host cuts them. */
import { longestFit } from "../../delivery/batch.ts";
import { caution, escapeBody } from "../../delivery/frame.ts";
import type { Message } from "../../hub/hub.ts";

/** Hosts cut long tool results without telling the server, the strictest at about 10 KiB. The rest is for notes. */
const linesBytesMax = 9_000;

/** They also cut by count of lines, at 256. */
export const linesMax = 200;

/** Leaves room in a line for the frame and for the note on how to read on. */
const bodyBytesShown = linesBytesMax - 500;

export const heading = `Mail, ${caution}`;

/** As much of a body from `offset` on as fits in a result, then how to get the rest. */
export function bodyPart({ id, body }: Message, offset = 0): string {
  const start = longestFit(body.slice(offset), bodyBytesShown, (part) => Buffer.byteLength(escapeBody(part)), String);
  const [text, end] = [escapeBody(start), offset + start.length];
  if (end >= body.length) return text;
  return `${text}\n(Cut at ${end} of ${body.length} characters. Read on with the log tool: ${JSON.stringify({ id, offset: end })})`;
}

/** The leading lines that fit in one result, and always the first. */
export function fitting(lines: Iterable<string>): string[] {
  const kept: string[] = [];
  let bytes = 0;
  for (const line of lines) {
    bytes += Buffer.byteLength(line) + 1;
    if (kept.length > 0 && (bytes > linesBytesMax || kept.length === linesMax)) break;
    kept.push(line);
  }
  return kept;
}
