import { nodeFs } from "./files.ts";
import { isMac, native } from "./libc.ts";

const ioctl = native("ioctl", ["i32", "isize", "buffer"]);

/** Linux's FIONREAD and SIOCOUTQ. */
const requests = { pipe: 0x541b, socket: 0x5411 };
const count = new Int32Array(1);

/** How much of what was written to `fd` its reader has yet to take, or undefined where the system will not say. */
export function queuedBytes(fd: number, kind: "pipe" | "socket"): number | undefined {
  // On macOS the writing end of a pipe reports its own, empty, buffer through ioctl, but the reader's as its size.
  if (isMac) return kind === "pipe" ? nodeFs().fstatSync(fd).size : undefined;
  return ioctl(fd, requests[kind], count) === 0 ? count[0] : undefined;
}
