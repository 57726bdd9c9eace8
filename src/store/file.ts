import { BelayError } from "../errors.ts";
import { statOf } from "../runtime/stat.ts";
import { type Checked, damaged, isCut, refuseMarked } from "./damage.ts";

/** The write-ahead log and its index. They last for as long as any connection does. */
export const companions = ["-wal", "-shm"];

/** Every page size is a multiple of it. */
const pageBytesMin = 512;

/** What is written to it now, no other command would ever read. */
export class StrandedError extends BelayError {
  constructor(path: string) {
    super(`${path} was deleted or replaced`, { hint: "run the command again" });
  }
}

/** The files that a connection has open, against those that now have their names. */
export class StoreFile {
  readonly #inodes = new Map<string, bigint | undefined>();
  #pageBytes = pageBytesMin;

  /** Make it before connecting. */
  constructor(readonly path: string) {
    this.#remember(path);
  }

  /** One that has gone already, since it was looked for, leaves the store stranded whatever takes its name. */
  #remember(path: string): void {
    const stat = statOf(path);
    if (stat !== "hidden") this.#inodes.set(path, stat === "missing" ? undefined : stat.inode);
  }

  /** Call it once SQLite has opened the companions. */
  opened(pageBytes: number): void {
    this.#pageBytes = pageBytes;
    for (const suffix of companions) this.#remember(this.path + suffix);
  }

  get stranded(): boolean {
    return this.#isStranded(statOf(this.path));
  }

  #isStranded(own: ReturnType<typeof statOf>): boolean {
    for (const [path, inode] of this.#inodes) {
      const stat = path === this.path ? own : statOf(path);
      if (stat === "missing" || (stat !== "hidden" && stat.inode !== inode)) return true;
    }
    return false;
  }

  /** Throws unless it is still the store, and not known to be damaged. */
  check(db?: Checked): void {
    const stat = statOf(this.path);
    if (this.#isStranded(stat)) throw new StrandedError(this.path);
    if (typeof stat === "object" && isCut(this.path, stat.bytes, this.#pageBytes))
      throw damaged(this.path, "it has been cut short");
    refuseMarked(this.path, db);
  }
}
