/** Synchronous standard streams. The runtimes' own are slow to load, hide a closed pipe, and drop output at exit. */
import { readSome } from "./files.ts";
import { errno, isMac, native, systemError } from "./libc.ts";

const write = native("write", ["i32", "buffer", "isize"], "isize");
const isatty = native("isatty", ["i32"]);
const pollCall = native("poll", ["buffer", isMac ? "i32" : "isize", "i32"]);

export const pollEvents = { readable: 0x1, writable: 0x4, error: 0x8, hangUp: 0x10, invalid: 0x20 } as const;

const usualInputBytes = 16 * 1024;

const pollRequest = new Int32Array(2);

/** The events that hold for `fd`, waiting up to `timeoutMs` (-1 for ever) for one. Failures are always reported. */
export function poll(fd: number, events: number, timeoutMs = 0): number {
  pollRequest[0] = fd;
  pollRequest[1] = events;
  return pollCall(pollRequest, 1, timeoutMs) > 0 ? pollRequest[1] >>> 16 : 0;
}

export function isTerminal(fd: number): boolean {
  return isatty(fd) === 1;
}

/** One `write`. Gives the count of bytes, which is 0 if the call should be tried again. */
export function writeSome(fd: number, bytes: Uint8Array): number {
  const count = write(fd, bytes, bytes.length);
  if (count >= 0) return count;
  const code = errno();
  if (code === "EAGAIN" || code === "EINTR") return 0;
  throw systemError("write the output", code);
}

export function writeAll(fd: number, text: string): void {
  let rest = new TextEncoder().encode(text);
  while (rest.length > 0) {
    rest = rest.subarray(writeSome(fd, rest));
    if (rest.length > 0) poll(fd, pollEvents.writable, -1);
  }
}

/** Standard input to its end, or undefined as soon as it passes `bytesMax`. */
export function readStdin(bytesMax: number): Uint8Array | undefined {
  // Making room for the limit at once would set off a garbage collection, a fifth of a hook's own time.
  let buffer = new Uint8Array(Math.min(usualInputBytes, bytesMax + 1));
  let size = 0;
  while (size <= bytesMax) {
    if (size === buffer.length) buffer = new Uint8Array(buffer.buffer.transfer(Math.min(size * 4, bytesMax + 1)));
    const count = readSome(0, buffer.subarray(size));
    if (count === 0) return buffer.subarray(0, size);
    if (count > 0) {
      size += count;
      continue;
    }
    const code = errno();
    if (code !== "EAGAIN" && code !== "EINTR") throw systemError("read standard input", code);
    poll(0, pollEvents.readable, -1);
  }
  return undefined;
}
