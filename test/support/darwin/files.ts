/** Files, pipes and sockets, after sys_generic.c, sys_pipe.c, uipc_socket.c and vfs_vnops.c. */
import { appendFileSync, constants, fstatSync, readlinkSync, statSync } from "node:fs";
import { orUndefined } from "../../../src/errors.ts";
import { copyOut, fail, real, textOf } from "./host.ts";
import * as structs from "./structs.ts";

const linux = {
  open: real("open", ["buffer", "i32"]),
  access: real("access", ["buffer", "i32"]),
  readlink: real("readlink", ["buffer", "buffer", "isize"], "isize"),
  poll: real("poll", ["buffer", "isize", "i32"]),
  ioctl: real("ioctl", ["i32", "isize", "buffer"]),
  fcntl: real("fcntl", ["i32", "i32"]),
};

const [POLLIN, POLLOUT, POLLERR, POLLHUP, POLLNVAL] = [0x1, 0x4, 0x8, 0x10, 0x20];
const linuxOnly = { POLLRDHUP: 0x2000, FIONREAD: 0x541b, SIOCOUTQ: 0x5411, O_CLOEXEC: 0x80000 };
const [F_GETFD, F_FULLFSYNC] = [1, 51];

/** O_WRONLY, O_NONBLOCK, O_NOFOLLOW, O_EVTONLY and O_CLOEXEC. */
const openFlags = [
  [0x1, constants.O_WRONLY],
  [0x4, constants.O_NONBLOCK],
  [0x100, constants.O_NOFOLLOW],
  [0x8000, 0],
  [0x1000000, linuxOnly.O_CLOEXEC],
] as const;

const inProc = (path: Uint8Array) => /^\/proc(\/|$)/.test(textOf(path));
export const nameOf = (fd: number) => orUndefined(() => readlinkSync(`/proc/self/fd/${fd}`));

function kindOf(fd: number) {
  const name = nameOf(fd);
  if (name?.startsWith("pipe:")) return "pipe";
  if (name?.startsWith("socket:")) return "socket";
  if (name?.startsWith("/dev/pts/")) return "terminal";
  return !name || fstatSync(fd).isCharacterDevice() ? "unpollable" : "vnode";
}

function linuxPoll(fd: number, events: number, waitMs: number): number {
  const request = Int32Array.of(fd, events);
  return linux.poll(request, 1, waitMs) > 0 ? (request[1] as number) >>> 16 : 0;
}

/** `poll` is a kqueue with a filter for each side that is asked about, and a hang-up is that filter's end of file. */
function events(fd: number, asked: number, waitMs: number): number {
  const [reading, writing] = [asked & (POLLIN | POLLHUP), asked & POLLOUT];
  if (!reading && !writing) return linuxPoll(-1, 0, waitMs);
  const kind = kindOf(fd);
  if (kind === "unpollable") return POLLNVAL;
  const found = linuxPoll(fd, (reading ? POLLIN | linuxOnly.POLLRDHUP : 0) | writing, waitMs);
  // A named pipe's filters never reach an end of file.
  const ended = kind !== "vnode" && found & (POLLERR | POLLHUP | linuxOnly.POLLRDHUP);
  return ended ? POLLHUP | (asked & POLLIN) : found & asked & (POLLIN | POLLOUT);
}

function sizeOf(fd: number): number {
  if (kindOf(fd) !== "pipe") return fstatSync(fd).size;
  const count = new Int32Array(1);
  linux.ioctl(fd, linuxOnly.FIONREAD, count);
  // The bytes went with the reading end.
  return linuxPoll(fd, 0, 0) & POLLERR ? 0 : (count[0] as number);
}

const socketBytes = 8192;

/** Linux counts its own overhead too, so this is right only as to whether it is zero. */
function heldByPeer(fd: number): number {
  const count = new Int32Array(1);
  return kindOf(fd) === "socket" && linux.ioctl(fd, linuxOnly.SIOCOUTQ, count) === 0
    ? Math.min(count[0] as number, socketBytes)
    : 0;
}

/** A Unix socket's limit for sending shrinks by what its peer holds, and `uipc_sense` adds that back as the block size. */
export const roomOf = (fd: number) => socketBytes - heldByPeer(fd);

/** An address starts with its length and then its family, of which AF_INET6 is 30. */
function addressCall(name: string) {
  const call = real(name, ["i32", "buffer", "buffer"]);
  return (fd: number, address: Uint8Array, size: Int32Array) => {
    const failed = call(fd, address, size);
    if (!failed) address.set([size[0] as number, address[0] === 10 ? 30 : (address[0] as number)]);
    return failed;
  };
}

export const fileCalls = {
  getsockname: addressCall("getsockname"),
  getpeername: addressCall("getpeername"),
  open(path: Uint8Array, flags: number) {
    if (openFlags.reduce((rest, [flag]) => rest & ~flag, flags)) throw new Error(`open with the flags ${flags}`);
    const translated = openFlags.reduce((all, [flag, linuxFlag]) => (flags & flag ? all | linuxFlag : all), 0);
    return inProc(path) ? fail("ENOENT") : linux.open(path, translated);
  },
  access: (path: Uint8Array, mode: number) => (inProc(path) ? fail("ENOENT") : linux.access(path, mode)),
  readlink: (path: Uint8Array, into: Uint8Array, size: number) =>
    inProc(path) ? fail("ENOENT") : linux.readlink(path, into, size),
  poll(request: Int32Array, _count: number, waitMs: number) {
    const asked = (request[1] as number) & 0xffff;
    const found = events(request[0] as number, asked, waitMs);
    request[1] = asked | (found << 16);
    return found ? 1 : 0;
  },
  stat(path: Uint8Array, into: Uint8Array) {
    const found = orUndefined(() => statSync(textOf(path), { bigint: true }));
    if (!found) return linux.access(path, 0) || fail("ENOENT");
    copyOut(structs.pack(structs.stat, { st_ino: found.ino, st_size: found.size }), into);
    return 0;
  },
  fstat(fd: number, into: Uint8Array) {
    if (!nameOf(fd)) return fail("EBADF");
    copyOut(structs.pack(structs.stat, { st_size: sizeOf(fd), st_blksize: socketBytes }), into);
    return 0;
  },
  statfs(_path: Uint8Array, into: Uint8Array) {
    copyOut(structs.pack(structs.statfs, { f_fstypename: "apfs" }), into);
    return 0;
  },
  /** MODEL_FLUSHES names a file that lists what was flushed, and MODEL_FLUSH_ERROR is how each flush fails. */
  fcntl(fd: number, command: number) {
    if (command === F_GETFD) return linux.fcntl(fd, F_GETFD);
    if (command !== F_FULLFSYNC) return fail("EINVAL");
    const { MODEL_FLUSHES, MODEL_FLUSH_ERROR } = process.env;
    if (MODEL_FLUSH_ERROR) return fail(MODEL_FLUSH_ERROR as "EIO");
    if (MODEL_FLUSHES) appendFileSync(MODEL_FLUSHES, `${nameOf(fd)}\n`);
    return 0;
  },
};
