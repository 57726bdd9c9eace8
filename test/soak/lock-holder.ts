/** Asks the kernel who holds a store's write lock, which SQLite keeps on one byte of the log's index. */
import { closeSync, openSync } from "node:fs";
import { errorCode } from "../../src/errors.ts";
import { native } from "../../src/runtime/libc.ts";

const fcntl = native("fcntl", ["i32", "i32", "buffer"]);
const getLock = 5;
const writeLock = 1;
const writerByte = 120;

/** Gives its pid, or undefined if the lock is free. */
export function lockHolder(store: string): number | undefined {
  let fd: number;
  try {
    fd = openSync(`${store}-shm`, "r");
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
  // A `struct flock` of 64-bit Linux: the type, the start, the length and the pid, at 8 bytes each.
  const lock = new Int32Array([writeLock, 0, writerByte, 0, 1, 0, 0, 0]);
  const failed = fcntl(fd, getLock, lock) !== 0;
  closeSync(fd);
  if (failed) throw new Error(`cannot ask who holds the lock of ${store}`);
  return lock[0] === writeLock ? lock[6] : undefined;
}
