import { after } from "../time.ts";
import { nodeFs } from "./files.ts";
import type { Kernel } from "./kernel-contract.ts";
import { native } from "./libc.ts";
import { poll, pollEvents } from "./poll.ts";

const ioctl = native("ioctl", ["i32", "isize", "buffer"]);

/** FIONREAD and SIOCOUTQ. */
const queueRequests = { pipe: 0x541b, socket: 0x5411 };
const queued = new Int32Array(1);

/** Bun drops an event that comes within a millisecond of another, so the last of a run is reported once more. */
const againMs = 100;

export const linux: Kernel = {
  readerGone: (fd) => (poll(fd, 0) & (pollEvents.error | pollEvents.hangUp | pollEvents.invalid)) !== 0,
  drained(fd, kind) {
    if (ioctl(fd, queueRequests[kind], queued) === 0 && queued[0] !== 0) return false;
    // A socket's queue also empties when its reader closes without reading, but that leaves an error behind.
    return kind === "pipe" || (poll(fd, 0) & pollEvents.error) === 0;
  },
  // A sync has done it.
  flushDrive() {},
  watchFile(path, changed) {
    let cancel: (() => void) | undefined;
    const report = () => {
      cancel?.();
      cancel = after(againMs, changed);
      changed();
    };
    const watcher = nodeFs().watch(path, report).on("error", report);
    return () => {
      cancel?.();
      watcher.close();
    };
  },
  // Neither runtime can wait on a pidfd without a thread, and a look at /proc costs less than that.
  watchExit: () => () => {},
};
