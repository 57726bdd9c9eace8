import { errorCode } from "../../errors.ts";
import { nodeFs } from "../../runtime/files.ts";
import { isLocked, type Lock, tryLock } from "../../runtime/lock.ts";
import { StrandedError } from "../../store/file.ts";
import { after, fileAgeMs } from "../../time.ts";
import { newNumber } from "../ids.ts";

/** A lock file younger than this may belong to a process that is about to lock it. */
const unlockedMsMax = 60_000;

/** Nobody is kept waiting for long by a release, since a holder that exits has let go of everything. */
const letGoMsMax = 250;

/** A name is free again within this of the store becoming writable. */
const letGoAgainMs = 100;

/**
 * Tells whether the process behind a claim or a stream still lives. Each keeps a file locked, which works where pids
 * mean nothing, as between a sandbox and its host.
 */
export class Holders {
  #own: { id: number; lock: Lock } | undefined;

  constructor(private readonly folder: string) {}

  #path(id: number): string {
    return `${this.folder}/holder-${id}.lock`;
  }

  /** The folder can be moved aside between a look at the store and this. */
  #inFolder<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw errorCode(error) === "ENOENT" ? new StrandedError(this.folder) : error;
    }
  }

  /** This process's id as a holder. */
  own(): number {
    while (!this.#own) {
      const id = newNumber();
      const lock = this.#inFolder(() => tryLock(this.#path(id)));
      this.#own = lock && { id, lock };
    }
    return this.#own.id;
  }

  isAlive(id: number): boolean {
    // The id comes from a store that sandboxes can write, so only a number may become part of a path.
    return id === this.#own?.id || (Number.isSafeInteger(id) && isLocked(this.#path(id)));
  }

  /**
   * Runs `release`, and if the store cannot be written, keeps trying for as long as this process is a holder. A server
   * outlives its readers, and would otherwise hold their names for good.
   */
  async letGo(release: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const late = new AbortController();
    using _timer = { [Symbol.dispose]: after(letGoMsMax, () => late.abort()) };
    try {
      await release(late.signal);
    } catch {
      after(letGoAgainMs, () => this.#own && this.letGo(release));
    }
  }

  /** Deletes the files of holders that were killed. */
  sweep(): void {
    const { readdirSync, lstatSync, rmSync } = nodeFs();
    for (const file of this.#inFolder(() => readdirSync(this.folder))) {
      const id = Number(/^holder-(\d+)\.lock$/.exec(file)?.[1]);
      const stats = id ? lstatSync(this.#path(id), { throwIfNoEntry: false }) : undefined;
      if (stats?.isFile() && fileAgeMs(stats.mtimeMs) > unlockedMsMax && !this.isAlive(id)) {
        rmSync(this.#path(id), { force: true });
      }
    }
  }

  close(): void {
    if (!this.#own) return;
    nodeFs().rmSync(this.#path(this.#own.id), { force: true });
    this.#own.lock.release();
    this.#own = undefined;
  }
}
