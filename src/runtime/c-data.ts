/** Memory laid out as the C library takes it. */
import { native } from "./libc.ts";

/** Gives its first argument, which is how a buffer's address is had on both runtimes. */
const memset = native("memset", ["buffer", "i32", "isize"], "isize");

/** Above the size of any system's signal sets, signal actions and opaque spawn structures. */
const opaqueBytes = 512;

export type Word = string | Uint8Array;

/** Backed by an `ArrayBuffer` from the start, so that the collector never moves it. */
export const fixedBytes = (size = opaqueBytes) => new Uint8Array(new ArrayBuffer(size));

export function signalSet(numbers: number[]): Uint8Array {
  const set = fixedBytes();
  for (const number of numbers) set[(number - 1) >> 3] = (set[(number - 1) >> 3] ?? 0) | (1 << ((number - 1) & 7));
  return set;
}

/** A C array of strings, in one block with the strings themselves. */
export function stringArray(words: Word[]): Uint8Array {
  const encoder = new TextEncoder();
  const all = words.map((word) => (typeof word === "string" ? encoder.encode(word) : word));
  let offset = 8 * (all.length + 1);
  const block = fixedBytes(all.reduce((size, word) => size + word.length + 1, offset));
  const address = memset(block, 0, 0);
  const pointers = new DataView(block.buffer);
  for (const [index, word] of all.entries()) {
    pointers.setBigUint64(8 * index, BigInt(address + offset), true);
    block.set(word, offset);
    offset += word.length + 1;
  }
  return block;
}
