/** The one way to read an input whole, so that none can fill the memory or be waited on for ever. */
import { TimeoutError, TooLargeError } from "../errors.ts";
import { elapsedMs } from "../time.ts";
import { errno, native, systemError } from "./libc.ts";
import { poll, pollEvents } from "./poll.ts";

const read = native("read", ["i32", "buffer", "isize"], "isize");

/** Making room for the limit at once would set off a garbage collection, a fifth of a hook's own time. */
const usualBytes = 16 * 1024;

/** A writer that is silent for this long may have finished without closing. */
const silenceMs = 50;

export interface InputLimits {
  bytesMax: number;
  /** How long a pipe or a device has to end. What is there to be read is read, however late. */
  waitMs: number;
  /** Asked when the writer falls silent. True ends the reading. */
  isWhole?(bytes: Uint8Array): boolean;
}

export function tooLarge(what: string, bytesMax: number): TooLargeError {
  const limit = bytesMax < 2 ** 20 ? `${bytesMax / 2 ** 10} KiB` : `${bytesMax / 2 ** 20} MiB`;
  return Object.assign(new TooLargeError(`${what} is over ${limit}`), { code: "EFBIG" });
}

/** One `read`. Gives the count of bytes, or -1; see `errno`. */
export function readSome(fd: number, into: Uint8Array): number {
  return read(fd, into, into.length);
}

/** All of `fd`. Throws a `TooLargeError` or a `TimeoutError` that names it as `what`. */
export function readToEnd(fd: number, what: string, { bytesMax, waitMs, isWhole }: InputLimits): Uint8Array {
  const deadline = elapsedMs() + waitMs;
  let buffer = new Uint8Array(Math.min(usualBytes, bytesMax + 1));
  let size = 0;
  let askedAtSize = 0;
  while (size <= bytesMax) {
    const leftMs = deadline - elapsedMs();
    const ask = isWhole !== undefined && size > askedAtSize;
    if (!poll(fd, pollEvents.readable, ask ? Math.min(silenceMs, leftMs) : leftMs)) {
      if (ask && isWhole(buffer.subarray(0, size))) return buffer.subarray(0, size);
      askedAtSize = size;
      if (leftMs > 0) continue;
      break;
    }
    if (size === buffer.length) buffer = new Uint8Array(buffer.buffer.transfer(Math.min(size * 4, bytesMax + 1)));
    const count = readSome(fd, buffer.subarray(size));
    if (count === 0) return buffer.subarray(0, size);
    if (count > 0) size += count;
    else if (!["EAGAIN", "EINTR"].includes(errno())) throw systemError(`read ${what}`);
  }
  if (size > bytesMax) throw tooLarge(what, bytesMax);
  throw Object.assign(new TimeoutError(`${what} did not end within ${waitMs / 1000} s`), { code: "ETIMEDOUT" });
}

/** The body of a request or a response. No more than the limit is read, and past it this throws a `TooLargeError`. */
export async function readHttpBody({ headers, body }: Request | Response, what: string, bytesMax: number) {
  if (Number(headers.get("content-length")) > bytesMax) throw tooLarge(what, bytesMax);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > bytesMax) throw tooLarge(what, bytesMax);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
