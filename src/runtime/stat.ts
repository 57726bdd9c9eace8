/** `stat` for the paths that must not load `node:fs`. */
import { cString, errno, isMac, native } from "./libc.ts";

const isArm = process.arch === "arm64";
const macStat = native(isArm ? "stat" : "stat$INODE64", ["buffer", "buffer"]);

/** glibc has had a `stat` symbol only since 2.33. */
const syscall = native("syscall", ["isize", "isize", "buffer", "buffer", "isize"], "isize");
const newfstatat = isArm ? 79 : 262;
const currentFolder = -100;

const record = new Uint8Array(256);
const fields = new DataView(record.buffer);

interface Stat {
  /** Tells a file from another that took its name. */
  inode: bigint;
  bytes: number;
}

/** `hidden` if a folder on the way cannot be looked into, which proves nothing about the file. */
export function statOf(path: string): Stat | "missing" | "hidden" {
  const name = cString(path);
  if ((isMac ? macStat(name, record) : syscall(newfstatat, currentFolder, name, record, 0)) !== 0) {
    return ["ENOENT", "ENOTDIR"].includes(errno()) ? "missing" : "hidden";
  }
  return { inode: fields.getBigUint64(8, true), bytes: Number(fields.getBigInt64(isMac ? 96 : 48, true)) };
}
