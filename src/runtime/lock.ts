/** File locks. The kernel frees one when its holder dies, and they work across PID namespaces. */
import { elapsedMs, pause } from "../time.ts";
import { closeFile, nodeFs, openFile, openFlags } from "./files.ts";
import { errno, native, systemError } from "./libc.ts";

const flock = native("flock", ["i32", "i32"]);
const shared = 1;
const exclusive = 2;
const noWait = 4;

/** Far less than the work that a lock is held for. */
const retryMs = 20;

export interface Lock {
  release(): void;
}

/** Takes the lock, making its file if need be. Undefined if another holds it. */
export function tryLock(path: string): (Lock & { fd: number }) | undefined {
  const { openSync, closeSync, constants } = nodeFs();
  const fd = openSync(path, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600);
  // Deno's descriptors need not be the system's, so the one that carries the lock is opened apart.
  closeSync(fd);
  const held = openFile(path, openFlags.noFollow | openFlags.nonBlocking);
  if (held < 0) throw systemError(`open ${path}`);
  if (flock(held, exclusive | noWait) === 0) return { fd: held, release: () => closeFile(held) };
  const code = errno();
  closeFile(held);
  if (code === "EAGAIN") return undefined;
  throw systemError(`lock ${path}`, code);
}

/** Undefined if another's lock is in the way. A folder that is missing or takes no locks is nobody's to fight over. */
export function tryLockFolder(path: string, { alone }: { alone: boolean }): Lock | undefined {
  const fd = openFile(path, openFlags.nonBlocking);
  if (fd < 0) return { release() {} };
  if (flock(fd, (alone ? exclusive : shared) | noWait) === 0 || errno() !== "EAGAIN")
    return { release: () => closeFile(fd) };
  closeFile(fd);
  return undefined;
}

/** As `tryLock`, but keeps trying for `waitMs`, and lets the event loop run meanwhile. */
export async function awaitLock(path: string, waitMs: number): Promise<Lock | undefined> {
  for (const deadline = elapsedMs() + waitMs; ; await pause(retryMs)) {
    const lock = tryLock(path);
    if (lock || elapsedMs() > deadline) return lock;
  }
}

/** Looking takes a shared lock for an instant, so a `tryLock` at that same instant can fail. */
export function isLocked(path: string): boolean {
  const fd = openFile(path, openFlags.noFollow | openFlags.nonBlocking);
  if (fd < 0) return false;
  const free = flock(fd, shared | noWait) === 0;
  closeFile(fd);
  return !free;
}
