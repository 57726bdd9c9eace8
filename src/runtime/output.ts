/** Standard output as something that can tell whether its reader took a line. */
import { errorCode, RefusedError } from "../errors.ts";
import { elapsedMs, pause } from "../time.ts";
import { nodeFs } from "./files.ts";
import { kernel } from "./kernel.ts";
import type { OutputKind } from "./kernel-contract.ts";
import { native } from "./libc.ts";
import { isTerminal, writeReady, writeSome } from "./stdio.ts";

const usleep = native("usleep", ["i32"]);

/** A brisk reader takes a line within this, and is waited for without going back to the event loop. */
const briskMs = 2;

/** A reader that is already waiting needs less than this. Linux stretches even the shortest sleep past it. */
const spinMs = 0.04;

/** Looks at a reader grow rarer the longer it stalls, down to this, which costs no more than idling. */
const stalledLookMs = 1000;

/** After being told to stop, a line that is under way gets this long to be taken, so that it is not repeated. */
const graceMs = 200;

export function outputKind(fd = 1): OutputKind {
  const { fstatSync, statSync } = nodeFs();
  const stats = fstatSync(fd);
  if (stats.isFIFO()) return "pipe";
  if (stats.isSocket()) return "socket";
  if (isTerminal(fd)) return "terminal";
  const discards = (device: string) => statSync(device, { throwIfNoEntry: false })?.rdev === stats.rdev;
  return stats.isCharacterDevice() && ["/dev/null", "/dev/zero"].some(discards) ? "nowhere" : "file";
}

export function refuseNowhere(kind: OutputKind): void {
  if (kind !== "nowhere") return;
  throw new RefusedError("standard output is /dev/null, where nobody would read the mail", {
    hint: "send the output to a reader; to drop a message unread, use: belay hub ack ID",
  });
}

export interface Wait {
  signal?: AbortSignal;
  /** Called once if the reader is not brisk. */
  slow?(): Promise<void>;
}

export class Output {
  readonly kind: OutputKind;

  constructor(private readonly fd = 1) {
    this.kind = outputKind(fd);
  }

  gone(): boolean {
    return kernel.readerGone(this.fd, this.kind);
  }

  #taken(): boolean {
    return (this.kind !== "pipe" && this.kind !== "socket") || kernel.drained(this.fd, this.kind);
  }

  /** Writes `text`, and gives whether the reader took all of it. */
  async write(text: string, { signal, slow }: Wait = {}): Promise<boolean> {
    let rest: Uint8Array = new TextEncoder().encode(text);
    let movedAt = elapsedMs();
    let stopAt = Number.POSITIVE_INFINITY;
    for (;;) {
      // Looked at first, since a reader may take the line and then go.
      const gone = this.gone();
      if (rest.length === 0 && this.#taken()) return true;
      if (gone) return false;
      const written = rest.length > 0 ? this.#writeChunk(rest) : 0;
      if (written < 0) return false;
      const now = elapsedMs();
      if (written > 0) {
        rest = rest.subarray(written);
        movedAt = now;
      } else if (now - movedAt < briskMs) {
        if (now - movedAt > spinMs) usleep(10);
      } else {
        if (now > stopAt) return false;
        if (signal?.aborted) stopAt = Math.min(stopAt, now + graceMs);
        await slow?.();
        slow = undefined;
        await (signal?.aborted ? pause(5) : pause(Math.min((now - movedAt) / 4, stalledLookMs), signal));
      }
    }
  }

  /** Gives the count of bytes written, or -1 if the reader has gone. */
  #writeChunk(bytes: Uint8Array): number {
    if (this.kind === "file") return writeSome(this.fd, bytes);
    try {
      return writeReady(this.fd, bytes);
    } catch (error) {
      if (this.gone() || errorCode(error) === "EPIPE") return -1;
      throw error;
    }
  }
}
