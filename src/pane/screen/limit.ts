import { resetTime } from "./reset-time.ts";

/** A stated time this shortly before a limit was met is today's, not tomorrow's. */
const lateMsMax = 15 * 60_000;

/** When the limit that `text` tells of ends, if it says. `metAt` is when the agent ran into it, if that is known. */
export function limitEnd(text: string, now: number, metAt = now): number | undefined {
  return resetTime(text, now, metAt - lateMsMax);
}
