/** A small disk of the run's own, which can really be full, and lose its power. Its mounts end with the namespace. */
import { closeSync, fstatSync, mkdirSync, openSync, rmSync, statfsSync, statSync, writeSync } from "node:fs";
import { errorCode } from "../../src/errors.ts";
import { native, systemError } from "../../src/runtime/libc.ts";
import { syncPath } from "../../src/runtime/sync.ts";

const fallocate = native("fallocate", ["i32", "i32", "isize", "isize"]);
const ioctl = native("ioctl", ["i32", "isize", "buffer"]);

/** EXT4_IOC_SHUTDOWN, with the flag that writes out neither data nor journal. */
const shutDown = 0x8004587d;
const withoutFlush = new Uint32Array([2]);

/** Room for two installed executables, the stores' logs, and several times the average message. */
const diskBytes = (messages: number) => 400 * 1024 * 1024 + messages * 2048;

const filler = Buffer.alloc(1024 * 1024);

/** A killed process lets go of its files a moment after it is seen to be dead. */
const releaseMsMax = 20_000;

/** Gives why it failed, if it did. */
function attempt(program: string, ...args: string[]): string | undefined {
  if (!Bun.which(program)) return `${program} is not installed`;
  const { success, stderr } = Bun.spawnSync([program, ...args]);
  return success ? undefined : `${program} said: ${stderr.toString().trim().split("\n")[0]}`;
}

export function must(program: string, ...args: string[]): void {
  const failure = attempt(program, ...args);
  if (failure) throw new Error(failure);
}

export class Disk {
  /** Why it is a tmpfs, which has no power to lose, and not ext4 on a loop device. */
  readonly lacks: string | undefined;
  readonly #image: string;
  #ballast: number | undefined;

  constructor(
    readonly folder: string,
    messages: number,
  ) {
    const bytes = diskBytes(messages);
    this.#image = `${folder}.ext4`;
    mkdirSync(folder);
    const format = ["-q", "-b", "4096", "-m", "0", "-N", "4096", "-E", "lazy_itable_init=0,lazy_journal_init=1"];
    this.lacks = attempt("mkfs.ext4", ...format, this.#image, `${Math.floor(bytes / 1024)}k`) ?? this.#mount();
    if (this.lacks) must("mount", "-t", "tmpfs", "-o", `size=${bytes},mode=700`, "soak", folder);
  }

  /** The options take away the two ways in which ext4 would write what nobody has synced, and do so soon. */
  #mount(): string | undefined {
    return attempt("mount", "-t", "ext4", "-o", "loop,commit=600,noauto_da_alloc", this.#image, this.folder);
  }

  /** Filling or shutting down anything else would harm the machine. */
  #openOwn(path: string, flags: string): number {
    const fd = openSync(path, flags);
    if (fstatSync(fd).dev === statSync(`${this.folder}/..`).dev) throw new Error(`${this.folder} is not mounted`);
    return fd;
  }

  get isFull(): boolean {
    return this.#ballast !== undefined;
  }

  /** Takes all the space that is free. Call it again for what has been freed since. */
  fill(): void {
    this.#ballast ??= this.#openOwn(`${this.folder}/ballast`, "a");
    const { bavail, bsize } = statfsSync(this.folder);
    // Most of it is only reserved, which is quick. The writes then take whatever that has left.
    fallocate(this.#ballast, 0, fstatSync(this.#ballast).size, bavail * bsize);
    try {
      for (;;) writeSync(this.#ballast, filler);
    } catch (error) {
      if (errorCode(error) !== "ENOSPC") throw error;
    }
  }

  free(): void {
    if (this.#ballast === undefined) return;
    closeSync(this.#ballast);
    rmSync(`${this.folder}/ballast`);
    this.#ballast = undefined;
    this.keepNames();
  }

  /** The run's own moves and deletions must outlast a power cut. On ext4 this commits them all. */
  keepNames(): void {
    syncPath(this.folder);
  }

  /** Drops all that the kernel has yet to write, and mounts what is left. Nothing may have a file open. */
  cutPower(): void {
    const fd = this.#openOwn(this.folder, "r");
    if (ioctl(fd, shutDown, withoutFlush) !== 0) throw systemError(`shut down ${this.folder}`);
    closeSync(fd);
    const end = performance.now() + releaseMsMax;
    while (attempt("umount", this.folder)) {
      if (performance.now() > end) throw new Error(`${this.folder} is still in use`);
      Bun.sleepSync(10);
    }
    const failure = this.#mount();
    if (failure) throw new Error(failure);
  }
}
