import { BelayError, orUndefined } from "../../errors.ts";
import { closeFile, openFile, openFlags } from "../files.ts";
import type { Kernel, OutputKind } from "../kernel-contract.ts";
import { errno, native, systemError } from "../libc.ts";
import { poll, pollEvents } from "../poll.ts";
import { isTerminal } from "../stdio.ts";
import { follow } from "./kqueue.ts";

/** It is variadic, and on arm64 would look for a third argument on the stack. So only commands that take none will do. */
const fcntl = native("fcntl", ["i32", "i32"]);
const fstat = native(process.arch === "arm64" ? "fstat" : "fstat$INODE64", ["i32", "buffer"]);
export const descriptorInfo = native("proc_pidfdinfo", ["i32", "i32", "i32", "buffer", "i32"]);

/** F_GETFD and F_FULLFSYNC. */
const commands = { descriptorFlags: 1, fullSync: 51 };

/** O_EVTONLY: such a descriptor does not keep a volume from being unmounted. */
const eventsOnly = 0x8000;

/** EVFILT_VNODE for NOTE_DELETE, NOTE_WRITE, NOTE_ATTRIB and NOTE_RENAME, and EVFILT_PROC for NOTE_EXIT. */
const fileChange = { filter: -4, notes: 0x1 | 0x2 | 0x8 | 0x20 };
const processExit = { filter: -5, notes: 0x80000000 };

/** `struct stat`. */
const statRecord = { bytes: 144, size: 96, blockSize: 112 };

/** PROC_PIDFDSOCKETINFO: the size of its record, and where the room for sending is (`soi_snd.sbi_hiwat`). */
const socketInfo = { flavor: 3, bytes: 792, room: 236 };

/** What the reader has yet to take, or 0 where the system will not say, as for a named pipe. */
function queuedBytes(fd: number, kind: "pipe" | "socket"): number {
  const info = new Int32Array(socketInfo.bytes / 4);
  if (kind === "socket" && descriptorInfo(process.pid, fd, socketInfo.flavor, info, socketInfo.bytes) <= 0) return 0;
  const stat = new Int32Array(statRecord.bytes / 4);
  if (fstat(fd, stat) !== 0) return 0;
  // A pipe's size is what its reading end holds. A socket's block size is that and its own room together.
  if (kind === "pipe") return stat[statRecord.size / 4] as number;
  return (stat[statRecord.blockSize / 4] as number) - (info[socketInfo.room / 4] as number);
}

/**
 * `poll` reports a hang-up only on a side that it was asked about. To ask for POLLHUP is to ask about reading, which a
 * host may have shut down on a socket that it still reads. POLLNVAL says nothing: /dev/tty and /dev/null give it.
 */
function readerGone(fd: number, kind: OutputKind): boolean {
  if (kind === "terminal" && !isTerminal(fd)) return true;
  return (poll(fd, pollEvents.writable) & (pollEvents.error | pollEvents.hangUp)) !== 0;
}

/** Whether `fd` is open, and a child would get it. To close any other for the child would fail its spawn. */
export function isInheritable(fd: number): boolean {
  return fcntl(fd, commands.descriptorFlags) === 0;
}

export const darwin: Kernel = {
  readerGone,
  // A reader that closes throws the rest away, so an empty queue is evidence only if the reader is there afterwards.
  drained: (fd, kind) => queuedBytes(fd, kind) <= 0 && !readerGone(fd, kind),
  flushDrive(path) {
    const fd = openFile(path, openFlags.nonBlocking);
    if (fd < 0) return;
    const failure = fcntl(fd, commands.fullSync) === 0 ? undefined : errno();
    closeFile(fd);
    // Other failures are of filesystems that have no such flush, where the sync was all that can be done.
    if (failure !== "EIO" && failure !== "ENOSPC") return;
    throw new BelayError(`${failure}: ${path} was written but not flushed, so a power cut may undo that`, {
      hint: "see whether the disk is full or failing",
    });
  },
  // The runtimes' own watches go through FSEvents, which is slower, and may be closed to a sandbox.
  watchFile(path, changed) {
    const fd = openFile(path, eventsOnly | openFlags.noFollow | openFlags.nonBlocking);
    if (fd < 0) throw systemError(`watch ${path}`);
    try {
      const stop = follow(fd, fileChange, changed);
      return () => {
        if (stop()) closeFile(fd);
      };
    } catch (error) {
      closeFile(fd);
      throw error;
    }
  },
  watchExit: (pid, exited) => orUndefined(() => follow(pid, processExit, exited)) ?? (() => {}),
};
