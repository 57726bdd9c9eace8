import { isMac, native } from "./libc.ts";

const pollCall = native("poll", ["buffer", isMac ? "i32" : "isize", "i32"]);

export const pollEvents = { readable: 0x1, writable: 0x4, error: 0x8, hangUp: 0x10, invalid: 0x20 } as const;

/** `poll` takes a signed 32-bit count. Its callers loop, since a signal can end any wait early. */
const waitMsMax = 2 ** 31 - 1;

const request = new Int32Array(2);

/** The events that hold for `fd`, waiting up to `waitMs` for one. Only Linux reports failures unasked. */
export function poll(fd: number, events: number, waitMs = 0): number {
  request[0] = fd;
  request[1] = events;
  return pollCall(request, 1, Math.min(Math.max(0, Math.ceil(waitMs)), waitMsMax)) > 0 ? request[1] >>> 16 : 0;
}
