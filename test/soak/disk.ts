/** A small disk of the run's own, which can really be full. */
import { closeSync, openSync, rmSync, statfsSync, writeSync } from "node:fs";
import { errorCode } from "../../src/errors.ts";

const tmpfsType = 0x01021994;

/** Room for the stores' logs, and for several times the average message. */
const diskBytes = (messages: number) => 48 * 1024 * 1024 + messages * 2048;

const filler = Buffer.alloc(1024 * 1024);

export class Disk {
  #ballast: number | undefined;

  /** Mounts it. The mount ends with this process's namespace. */
  constructor(
    private readonly folder: string,
    messages: number,
  ) {
    const options = `size=${diskBytes(messages)},mode=700`;
    const { stderr } = Bun.spawnSync(["mount", "-t", "tmpfs", "-o", options, "soak", folder]);
    // Filling anything else would fill the machine's disk.
    const { type, blocks, bsize } = statfsSync(folder);
    if (type !== tmpfsType || blocks * bsize > diskBytes(messages) + bsize) {
      throw new Error(`cannot mount a tmpfs on ${folder}: ${stderr}`);
    }
  }

  /** Takes all the space that is free. Call it again for what has been freed since. */
  fill(): void {
    this.#ballast ??= openSync(`${this.folder}/ballast`, "w");
    try {
      for (;;) writeSync(this.#ballast, filler);
    } catch (error) {
      if (errorCode(error) !== "ENOSPC") throw error;
    }
  }

  free(): void {
    closeSync(this.#ballast as number);
    rmSync(`${this.folder}/ballast`);
    this.#ballast = undefined;
  }
}
