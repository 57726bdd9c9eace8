/**
 * Results and diagnostics. Most commands wait for a slow reader, as a pager needs. One that has a deadline, or listens
 * for signals, must not, so what its readers have no room for waits in memory.
 */
import { orUndefined } from "../errors.ts";
import { after, elapsedMs, pause } from "../time.ts";
import { writeAll, writeReady } from "./stdio.ts";

/** For each stream. Past it the newest text is dropped. */
export const backlogBytesMax = 16 * 1024 * 1024;

/** How long an exit waits for a reader, past any deadline. */
export const exitMsMax = 250;

/** Looks at a reader grow rarer the longer it stalls, down to this. */
const stalledLookMs = 1000;

/** Text on its way to a reader. Adding to it never waits. */
export class Backlog {
  /** Bytes that the reader will never get. */
  dropped = 0;
  #chunks: Uint8Array[] = [];
  #bytes = 0;
  #movedAt = 0;
  #cancelRetry: (() => void) | undefined;

  constructor(private readonly fd: number) {}

  /** Throws as a write does, if the reader has gone. */
  add(text: string): void {
    const chunk = new TextEncoder().encode(text);
    if (this.#bytes === 0) this.#movedAt = elapsedMs();
    if (this.#bytes + chunk.length > backlogBytesMax) this.dropped += chunk.length;
    else if (chunk.length > 0) {
      this.#chunks.push(chunk);
      this.#bytes += chunk.length;
    }
    this.#write();
  }

  /** Waits for the reader until `end` on the clock of `elapsedMs()`, or until `skip` aborts. Drops the rest. */
  async finish(end: number, skip?: AbortSignal): Promise<void> {
    for (this.#retry(); this.#bytes > 0 && elapsedMs() < end && !skip?.aborted; this.#retry()) {
      await pause(Math.min(this.#lookMs(), end - elapsedMs()), skip);
    }
    this.dropped += this.#bytes;
    this.#clear();
  }

  #clear(): void {
    this.#chunks = [];
    this.#bytes = 0;
  }

  #lookMs(): number {
    return Math.min((elapsedMs() - this.#movedAt) / 4, stalledLookMs);
  }

  /** Nobody is there to tell of a failure, and the next `add` meets it again. */
  readonly #retry = () => orUndefined(() => this.#write());

  #write(): void {
    this.#cancelRetry?.();
    try {
      for (let chunk = this.#chunks[0]; chunk; chunk = this.#chunks[0]) {
        const count = writeReady(this.fd, chunk);
        if (count === 0) {
          this.#cancelRetry = after(this.#lookMs(), this.#retry);
          return;
        }
        this.#movedAt = elapsedMs();
        this.#bytes -= count;
        if (count < chunk.length) this.#chunks[0] = chunk.subarray(count);
        else this.#chunks.shift();
      }
    } catch (error) {
      this.#clear();
      throw error;
    }
  }
}

let backlogs: Record<1 | 2, Backlog> | undefined;
let deadline: { end: number; skip?: AbortSignal | undefined } | undefined;

/** From now on `printTo` returns at once. */
export function neverWaitForReaders(): void {
  backlogs ??= { 1: new Backlog(1), 2: new Backlog(2) };
}

/** Lets the exit wait for readers as long as the command's own deadline allows. */
export function printUntil(end: number, skip?: AbortSignal): void {
  deadline = { end, skip };
}

export function printTo(fd: 1 | 2, text: string): void {
  if (backlogs) backlogs[fd].add(text);
  else writeAll(fd, text);
}

/** Call before the process exits. */
export async function finishPrinting(): Promise<void> {
  if (!backlogs) return;
  const soon = elapsedMs() + exitMsMax;
  const { end, skip } =
    deadline && deadline.end > soon && !deadline.skip?.aborted ? deadline : { end: soon, skip: undefined };
  await Promise.all([backlogs[1].finish(end, skip), backlogs[2].finish(end, skip)]);
}
