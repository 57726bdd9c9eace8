/**
 * Real pipes, read in one thread with nothing read ahead. A runtime's streams buffer, so closing one would itself lose
 * lines, and two of them would not keep the order in which lines were taken.
 */
import { closeSync, readSync } from "node:fs";
import { native } from "../../src/runtime/libc.ts";
import { poll, pollEvents } from "../../src/runtime/poll.ts";

const pipe2 = native("pipe2", ["buffer", "i32"]);
const pollMany = native("poll", ["buffer", "isize", "i32"]);
const closeOnExec = 0x80000;

const open = new Set<Pipe>();
const buffer = Buffer.alloc(64 * 1024);

export class Pipe {
  readonly readEnd: number;
  /** For the child. Close it once the child has started. */
  readonly writeEnd: number;
  /** While set, nothing is read. */
  held = false;
  readonly #closed = Promise.withResolvers<void>();
  readonly #decoder = new TextDecoder();
  #partial = "";

  constructor(private readonly onLine: (line: string) => void) {
    const ends = new Int32Array(2);
    if (pipe2(ends, closeOnExec) !== 0) throw new Error("cannot make a pipe");
    [this.readEnd, this.writeEnd] = ends;
    open.add(this);
  }

  get closed(): Promise<void> {
    return this.#closed.promise;
  }

  get isOpen(): boolean {
    return open.has(this);
  }

  get hasUnread(): boolean {
    return this.isOpen && (poll(this.readEnd, pollEvents.readable) & pollEvents.readable) !== 0;
  }

  read(): void {
    const count = readSync(this.readEnd, buffer);
    const lines = (this.#partial + this.#decoder.decode(buffer.subarray(0, count), { stream: true })).split("\n");
    this.#partial = lines.pop() as string;
    for (const line of lines) this.onLine(line);
    if (count === 0) this.close();
  }

  /** Half a line counts as not printed. */
  close(): void {
    if (open.delete(this)) closeSync(this.readEnd);
    this.#closed.resolve();
  }
}

/** Reads every pipe for as long as the process lives, and lets timers in each millisecond. */
export function pump(): void {
  const pipes = [...open].filter(({ held }) => !held);
  const requests = new Int32Array([...pipes.flatMap(({ readEnd }) => [readEnd, pollEvents.readable]), 0]);
  if (pollMany(requests, pipes.length, 1) > 0) {
    for (const [index, pipe] of pipes.entries()) if (requests[2 * index + 1] >>> 16) pipe.read();
  }
  setImmediate(pump);
}
