import { skippedMs } from "../time.ts";
import { isMac, native } from "./libc.ts";

const clockGettime = native("clock_gettime", ["i32", "buffer"]);

/** CLOCK_UPTIME_RAW and CLOCK_MONOTONIC. */
const clock = isMac ? 8 : 1;

/** Milliseconds on a clock that all processes share, that nobody can set, and that stops while the machine sleeps. */
export function awakeMs(): number {
  const time = new BigInt64Array(2);
  clockGettime(clock, new Uint8Array(time.buffer));
  return Number(time[0]) * 1000 + Number(time[1]) / 1e6 + skippedMs();
}
