/** One kernel queue, after kern_event.c. Its descriptor is an eventfd, on which a real second thread waits. */
import { watch } from "node:fs";
import { bindWaiting } from "../../../src/runtime/bun/ffi.ts";
import type { WaitingFunction } from "../../../src/runtime/contract.ts";
import { bytesOf, copyOut, fail, libc, real } from "./host.ts";
import { hasEnded } from "./processes.ts";
import { kevent, layoutOf, pack, unpack } from "./structs.ts";

const [EVFILT_VNODE, EVFILT_PROC, EVFILT_USER] = [-4, -5, -10];
const [EV_ADD, EV_DELETE, EV_CLEAR] = [0x1, 0x2, 0x20];
const [NOTE_ATTRIB, NOTE_EXIT, NOTE_TRIGGER] = [0x8, 0x80000000, 0x01000000];

const eventfd = real("eventfd", ["i32", "i32"]);
const write = real("write", ["i32", "buffer", "isize"], "isize");
const closeOnExec = 0x80000;

/** Each gives the way to end it. */
const knotes = new Map<string, () => void>();
const pending = new Map<string, Buffer>();
export const queues = new Set<number>();

function attach(ident: number, filter: number, notes: number, fire: () => void): (() => void) | -1 {
  if (filter === EVFILT_USER) return () => {};
  if (filter === EVFILT_VNODE) {
    // A change of a file's times, which is all that the model tells of.
    const watcher = watch(`/proc/self/fd/${ident}`, () => notes & NOTE_ATTRIB && fire()).unref();
    return () => watcher.close();
  }
  if (filter !== EVFILT_PROC) return fail("EINVAL");
  if (hasEnded(ident)) return fail("ESRCH");
  const timer = setInterval(() => {
    if (!hasEnded(ident)) return;
    clearInterval(timer);
    if (notes & NOTE_EXIT) fire();
  }, 20).unref();
  return () => clearInterval(timer);
}

export const queueCalls = {
  kqueue() {
    const fd = eventfd(0, closeOnExec);
    queues.add(fd);
    return fd;
  },
  kevent(queue: number, changes: Uint8Array, count: number, events: Uint8Array | null) {
    if (!queues.has(queue)) return fail("EBADF");
    if (count !== 1 || events || changes.length !== layoutOf(kevent).size) throw new Error("one change at a time");
    const [ident = 0, filter = 0, flags = 0, notes = 0] = ["ident", "filter", "flags", "fflags"].map((field) =>
      unpack(kevent, bytesOf(changes), field),
    );
    const key = `${filter} ${ident}`;
    const fire = () => {
      pending.set(key, pack(kevent, { ident, filter, flags: 0, fflags: 0 }));
      write(queue, new Uint8Array(BigUint64Array.of(1n).buffer), 8);
    };
    if (flags & EV_ADD && !knotes.has(key)) {
      if (!(flags & EV_CLEAR)) throw new Error("without EV_CLEAR, an event comes again for ever");
      const detach = attach(ident, filter, notes, fire);
      if (detach === -1) return -1;
      knotes.set(key, detach);
    }
    if (!knotes.has(key)) return fail("ENOENT");
    if (flags & EV_DELETE) {
      knotes.get(key)?.();
      knotes.delete(key);
      pending.delete(key);
    } else if (filter === EVFILT_USER && notes & NOTE_TRIGGER) fire();
    return 0;
  },
};

export function waitingKevent(): WaitingFunction {
  const read = bindWaiting(libc, "read", ["i32", "buffer", "isize"]);
  return async (queue, _changes, _count, events, room) => {
    while (pending.size === 0) {
      const counter = new Uint8Array(8);
      if ((await read(queue as number, counter, 8)) < 0) return -1;
      if (!counter.some(Boolean)) throw new Error("the thread's buffer was not copied back");
    }
    const taken = [...pending].slice(0, room as number);
    for (const [key] of taken) pending.delete(key);
    copyOut(Buffer.concat(taken.map(([, event]) => event)), events as Uint8Array);
    return taken.length;
  };
}
