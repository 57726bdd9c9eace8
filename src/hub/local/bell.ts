import { closeFile, nodeFs, openFile, openFlags } from "../../runtime/files.ts";
import { native } from "../../runtime/libc.ts";
import type { Database } from "../../store/database.ts";
import { every } from "../../time.ts";

const futimes = native("futimes", ["i32", "buffer"]);

/** A writer can die between its commit and the bell, so listeners also look this often. */
const lookMs = 3_000;

/** How often they look when the system has no file watches left to give. */
const unwatchedLookMs = 100;

/** Tells the readers that are waiting, in this process and in others, that the store has changed. */
export class Bell {
  readonly #path: string;
  readonly #listeners = new Map<number, Set<() => void>>();
  #stop: (() => void) | undefined;
  #version: number | undefined;

  constructor(
    folder: string,
    private readonly db: Database,
  ) {
    this.#path = `${folder}/bell`;
  }

  /** `members` narrows who is woken in this process. Other processes check for all of their readers. */
  ring(members?: Iterable<number>): void {
    this.#wake(members ?? this.#listeners.keys());
    // With no file, nobody has ever listened.
    const fd = openFile(this.#path, openFlags.noFollow | openFlags.nonBlocking);
    if (fd < 0) return;
    futimes(fd, null);
    closeFile(fd);
  }

  #wake(members: Iterable<number>): void {
    for (const member of members) for (const listener of this.#listeners.get(member) ?? []) listener();
  }

  #look = (): void => {
    try {
      const version = this.db.get<{ data_version: number }>("PRAGMA data_version")?.data_version;
      if (version === this.#version) return;
      this.#version = version;
    } catch {
      // The readers will meet the same failure, and can report it.
    }
    this.#wake(this.#listeners.keys());
  };

  #start(): () => void {
    const { openSync, closeSync, constants, watch, lstatSync } = nodeFs();
    this.#look();
    let watcher: ReturnType<typeof watch> | undefined;
    try {
      closeSync(openSync(this.#path, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW, 0o600));
      if (lstatSync(this.#path).isFile()) watcher = watch(this.#path, this.#look).on("error", this.#look);
    } catch {
      // Looking often is slower than being told, and loses nothing.
    }
    const stopLooking = every(watcher ? lookMs : unwatchedLookMs, this.#look);
    return () => {
      watcher?.close();
      stopLooking();
    };
  }

  /** Calls `listener` whenever `member`'s mail may have changed. Gives a way to stop. */
  listen(member: number, listener: () => void): () => void {
    this.#stop ??= this.#start();
    const listeners = this.#listeners.get(member) ?? new Set();
    this.#listeners.set(member, listeners.add(listener));
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0 && this.#listeners.get(member) === listeners) this.#listeners.delete(member);
    };
  }

  close(): void {
    this.#stop?.();
    this.#stop = undefined;
  }
}
