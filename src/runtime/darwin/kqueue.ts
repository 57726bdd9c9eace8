/** One kernel queue for all that this thread follows. Another thread waits on it, while there is anything to follow. */
import { bindWaiting } from "#runtime/ffi";
import { pause } from "../../time.ts";
import type { NativeType, WaitingFunction } from "../contract.ts";
import { library, native, systemError } from "../libc.ts";

const keventArgs: NativeType[] = ["i32", "buffer", "i32", "buffer", "i32", "buffer"];
const kqueue = native("kqueue", []);
const kevent = native("kevent", keventArgs);

/** `struct kevent`. */
const eventBytes = 32;
const at = { ident: 0, filter: 8, flags: 10, notes: 12 };

/** EV_ADD with EV_CLEAR, so that each event comes once, and EV_DELETE. */
const flags = { add: 0x1 | 0x20, delete: 0x2 };

/** EVFILT_USER and NOTE_TRIGGER, which end the wait. */
const interruption = { filter: -10, notes: 0x01000000 };

const eventsMax = 16;

/** After a wait that failed, as one does that a signal ends. */
const retryMs = 20;

export interface Subject {
  filter: number;
  notes: number;
}

const listeners = new Map<string, Set<() => void>>();
let queue = -1;
let wait: WaitingFunction | undefined;
let waiting = false;

function change(ident: number, { filter, notes }: Subject, action: number): boolean {
  const event = new DataView(new ArrayBuffer(eventBytes));
  event.setBigUint64(at.ident, BigInt(ident), true);
  event.setInt16(at.filter, filter, true);
  event.setUint16(at.flags, action, true);
  event.setUint32(at.notes, notes, true);
  return kevent(queue, new Uint8Array(event.buffer), 1, null, 0, null) === 0;
}

async function dispatch(wait: WaitingFunction): Promise<void> {
  const events = new DataView(new ArrayBuffer(eventBytes * eventsMax));
  for (waiting = true; listeners.size > 0; ) {
    const count = await wait(queue, null, 0, new Uint8Array(events.buffer), eventsMax, null);
    if (count < 0) await pause(retryMs);
    for (let start = 0; start < count * eventBytes; start += eventBytes) {
      const key = `${events.getInt16(start + at.filter, true)} ${events.getBigUint64(start + at.ident, true)}`;
      for (const listener of listeners.get(key) ?? []) listener();
    }
  }
  waiting = false;
}

/** `ident` is a descriptor or a pid. Gives a way to stop, which is true the first time. Throws if the kernel refuses. */
export function follow(ident: number, subject: Subject, listener: () => void): () => boolean {
  wait ??= bindWaiting(library, "kevent", keventArgs);
  if (queue < 0) {
    queue = kqueue();
    change(0, { ...interruption, notes: 0 }, flags.add);
  }
  if (!change(ident, subject, flags.add)) throw systemError("follow a file or a process");
  const key = `${subject.filter} ${ident}`;
  const own = listeners.get(key) ?? new Set();
  listeners.set(key, own.add(listener));
  if (!waiting) void dispatch(wait);
  return () => {
    if (!own.delete(listener)) return false;
    if (own.size > 0) return true;
    listeners.delete(key);
    change(ident, subject, flags.delete);
    if (listeners.size === 0) change(0, interruption, 0);
    return true;
  };
}
