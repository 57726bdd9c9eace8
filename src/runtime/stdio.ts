/** Synchronous standard streams. The runtimes' own are slow to load, hide a closed pipe, and drop output at exit. */
import { TimeoutError } from "../errors.ts";
import { elapsedMs } from "../time.ts";
import { openFile, openFlags, readLink } from "./files.ts";
import { errno, isMac, native, systemError } from "./libc.ts";
import { poll, pollEvents } from "./poll.ts";

const write = native("write", ["i32", "buffer", "isize"], "isize");
const isatty = native("isatty", ["i32"]);

/** A writable pipe has room for this much. */
const chunkBytes = isMac ? 512 : 4096;

/** Linux's `O_NOCTTY`. */
const noControllingTerminal = 0x100;

const reopened = new Map<number, number>();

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

/**
 * A writable terminal may have room for only a byte, and another writer may fill a pipe first. Setting `fd` not to block
 * would do so for all who share it, so on Linux it is opened a second time.
 */
function nonBlocking(fd: number): number {
  let own = reopened.get(fd);
  if (own === undefined) {
    const path = `/proc/self/fd/${fd}`;
    const shared = /^(pipe:|\/dev\/pts\/\d|\/dev\/tty\d)/.test(readLink(path) ?? "");
    own = shared ? openFile(path, openFlags.write | openFlags.nonBlocking | noControllingTerminal) : -1;
    reopened.set(fd, own);
  }
  return own < 0 ? fd : own;
}

/** Writes a little, if there is room for it within `waitMs`. Gives the count of bytes. */
export function writeReady(fd: number, bytes: Uint8Array, waitMs = 0): number {
  return poll(fd, pollEvents.writable, waitMs) ? writeSome(nonBlocking(fd), bytes.subarray(0, chunkBytes)) : 0;
}

/** Waits for the reader, however slow it is. */
export function writeAll(fd: number, text: string): void {
  let rest = new TextEncoder().encode(text);
  while (rest.length > 0) {
    rest = rest.subarray(writeSome(fd, rest));
    if (rest.length > 0) poll(fd, pollEvents.writable, Number.POSITIVE_INFINITY);
  }
}

/** As `writeAll`, but throws a `TimeoutError` if the reader has not made room for it all within `waitMs`. */
export function writeWithin(fd: number, text: string, waitMs: number): void {
  const deadline = elapsedMs() + waitMs;
  for (let rest = new TextEncoder().encode(text); rest.length > 0; ) {
    const leftMs = deadline - elapsedMs();
    const count = writeReady(fd, rest, leftMs);
    if (count === 0 && leftMs < 0) throw new TimeoutError(`the output was not read within ${waitMs / 1000} s`);
    rest = rest.subarray(count);
  }
}
