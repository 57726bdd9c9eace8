/**
 * The connections that this process has accepted, as the kernel has them. Neither runtime's HTTP server tells of one
 * before its first whole request, or can close it.
 */
import { readdirSync } from "node:fs";
import { fixedBytes } from "./c-data.ts";
import { peerName } from "./http.ts";
import { isMac, native } from "./libc.ts";

const getsockname = native("getsockname", ["i32", "buffer", "buffer"]);
const getpeername = native("getpeername", ["i32", "buffer", "buffer"]);
const inetNtop = native("inet_ntop", ["i32", "buffer", "buffer", "i32"], "isize");
const shutdown = native("shutdown", ["i32", "i32"]);

/** How many descriptors this process may have open. */
export const descriptorsMax = native("getdtablesize", []);

const families = { unix: 1, ipv4: 2, ipv6: isMac ? 30 : 10 };
const bothWays = 2;

const address = fixedBytes(128);
const addressBytes = new Int32Array(new ArrayBuffer(4));
const text = fixedBytes(64);
const decoder = new TextDecoder();

const untilNul = (bytes: Uint8Array) => decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
const family = () => address[isMac ? 1 : 0] ?? 0;
const port = () => ((address[2] ?? 0) << 8) | (address[3] ?? 0);

function readAddress(call: typeof getsockname, fd: number): boolean {
  address.fill(0);
  addressBytes[0] = address.length - 1;
  return call(fd, address, addressBytes) === 0;
}

function descriptors(): number[] {
  try {
    return readdirSync(isMac ? "/dev/fd" : "/proc/self/fd").map(Number);
  } catch {
    // With none left, the folder cannot be opened.
    return Array.from({ length: descriptorsMax() }, (_, fd) => fd);
  }
}

export interface Connection {
  fd: number;
  /** A Unix socket's clients have no address. */
  peer?: string;
}

/** Those accepted on a TCP port, or on a Unix socket's path. A descriptor is theirs only until the event loop turns. */
export function acceptedOn(listener: number | string): Connection[] {
  return descriptors().flatMap((fd): Connection | [] => {
    if (!readAddress(getsockname, fd)) return [];
    const tcp = family() === families.ipv4 || family() === families.ipv6;
    const local = tcp ? port() : family() === families.unix && untilNul(address.subarray(2));
    // The listener itself has no peer.
    if (local !== listener || !readAddress(getpeername, fd)) return [];
    if (!tcp) return { fd };
    inetNtop(family(), address.subarray(family() === families.ipv4 ? 4 : 8), text, text.length);
    return { fd, peer: peerName(untilNul(text), port()) };
  });
}

/** The runtime then sees the connection end, and closes the descriptor. */
export function hangUp({ fd }: Connection): void {
  shutdown(fd, bothWays);
}
