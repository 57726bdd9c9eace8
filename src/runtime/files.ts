/**
 * The few file calls that `send`, `inbox` and `hook` make. Loading `node:fs` costs half as much as starting the
 * runtime, so these go straight to the C library. Everything off those paths imports `node:fs` as usual.
 */
import { type InputLimits, readSome, readToEnd } from "./input.ts";
import { cString, errno, isMac, native, systemError } from "./libc.ts";

const open = native("open", ["buffer", "i32"]);
const close = native("close", ["i32"]);
const access = native("access", ["buffer", "i32"]);
const readlink = native("readlink", ["buffer", "buffer", "isize"], "isize");
const realpath = native("realpath", ["buffer", "buffer"], "buffer");

export const openFlags = isMac
  ? { write: 1, nonBlocking: 0x4, noFollow: 0x100, closeOnExec: 0x1000000 }
  : { write: 1, nonBlocking: 0x800, noFollow: process.arch === "arm64" ? 0x8000 : 0x20000, closeOnExec: 0x80000 };

export { readSome };

/** Far above any real config, settings or state file, and small enough to parse. A FIFO is read too, as `<(…)` gives. */
export const fileLimits: InputLimits = { bytesMax: 2 * 1024 * 1024, waitMs: 1000 };

/** A key may come through `<(…)` from a password manager, which first asks its person. */
export const credentialLimits: InputLimits = { ...fileLimits, waitMs: 60_000 };

/** The kernel bounds these itself, but a command line or a table of mounts can be many megabytes. */
export const procLimits: InputLimits = { ...fileLimits, bytesMax: 64 * 1024 * 1024 };

const decoder = new TextDecoder();
const scratch = new Uint8Array(16_384);

/** `node:fs`, for the rare branches of modules that must load quickly. */
export function nodeFs() {
  return process.getBuiltinModule("node:fs");
}

/** Opens a file that exists. Gives -1 on failure; see `errno`. */
export function openFile(path: string, flags = 0): number {
  return open(cString(path), flags | openFlags.closeOnExec);
}

export function closeFile(fd: number): void {
  close(fd);
}

/** A whole file, or undefined if it is not there. Any other failure throws with its `code`. */
export function readBytes(path: string, limits = fileLimits): Uint8Array | undefined {
  // Opening a FIFO would otherwise wait for a writer.
  const fd = openFile(path, openFlags.nonBlocking);
  if (fd < 0) {
    const code = errno();
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw systemError(`read ${path}`, code);
  }
  try {
    return readToEnd(fd, path, limits);
  } finally {
    close(fd);
  }
}

/** As `readBytes`, decoded as UTF-8 without a byte order mark. */
export function readText(path: string, limits = fileLimits): string | undefined {
  const bytes = readBytes(path, limits);
  return bytes && decoder.decode(bytes);
}

/** A certificate, key or login that the user has named, and so must be there. */
export function readCredential(path: string): string {
  const text = readText(path, credentialLimits);
  if (text === undefined) throw systemError(`read ${path}`, "ENOENT");
  return text;
}

/** A file that one `read` gives whole, as those of /proc do. Undefined on any failure. */
export function readAtOnce(path: string): string | undefined {
  const fd = openFile(path);
  if (fd < 0) return undefined;
  const count = readSome(fd, scratch);
  close(fd);
  return count < 0 || count === scratch.length ? undefined : decoder.decode(scratch.subarray(0, count));
}

export function exists(path: string): boolean {
  return access(cString(path), 0) === 0;
}

export function isReadable(path: string): boolean {
  return access(cString(path), 4) === 0;
}

export function isWritable(path: string): boolean {
  return access(cString(path), 2) === 0;
}

/** A symbolic link's target, or undefined for anything else. */
export function readLink(path: string): string | undefined {
  const count = readlink(cString(path), scratch, scratch.length);
  return count < 0 ? undefined : decoder.decode(scratch.subarray(0, count));
}

/** The path with every link resolved, or undefined if it is not there. */
export function realPath(path: string): string | undefined {
  return realpath(cString(path), scratch) ? decoder.decode(scratch.subarray(0, scratch.indexOf(0))) : undefined;
}
