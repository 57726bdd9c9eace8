import { orUndefined } from "../../errors.ts";
import { closeFile, nodeFs, openFile, openFlags } from "../../runtime/files.ts";
import { kernel } from "../../runtime/kernel.ts";
import { native } from "../../runtime/libc.ts";
import type { Database } from "../../store/database.ts";
import { every } from "../../time.ts";

const futimes = native("futimes", ["i32", "buffer"]);

/** A writer can die between its commit and the bell, or be an older Belay, so readers also look this often. */
const lookMs = 3_000;

/** How often they look when the system has no file watches left to give. */
const unwatchedLookMs = 100;

/** Past this many names some share a file, which bounds the files, a server's watches and the cost of a post. */
const memberFilesMax = 128;

/** One member's mail, by its id; anyone's mail, marks or rooms; or any agent's state. */
export type Topic = number | "mail" | "states";

function fileOf(topic: Topic): string {
  // An older Belay's watchers all listen to this one.
  if (topic === "mail") return "bell";
  return `bell-${topic === "states" ? topic : Math.abs(Number(topic)) % memberFilesMax}`;
}

interface Watch {
  topics: Set<Topic>;
  /** The store's version when its listeners were last woken. */
  version?: number;
  stop(): void;
}

/**
 * Tells those who wait, in this process and in others, what has changed in the store. Each topic has an empty file
 * that a writer touches, so the kernel wakes only the processes that watch it.
 */
export class Bell {
  readonly #listeners = new Map<Topic, Set<() => void>>();
  readonly #watches = new Map<string, Watch>();
  #stopLooking: (() => void) | undefined;
  #troubled = false;

  constructor(
    private readonly folder: string,
    private readonly db: Database,
  ) {}

  /** These members' readers have something to look at. By default everyone's do; with none, only marks or rooms changed. */
  ring(members?: Iterable<number>): void {
    if (members) {
      this.#ring([...members, "mail"]);
      return;
    }
    const everyFile = Array.from({ length: memberFilesMax }, (_, member) => member);
    this.#ring([...new Set<Topic>([...this.#listeners.keys(), ...everyFile, "mail"])]);
  }

  ringStates(): void {
    this.#ring(["states"]);
  }

  #ring(topics: Topic[]): void {
    this.#wake(topics);
    for (const file of new Set(topics.map(fileOf))) {
      const fd = openFile(`${this.folder}/${file}`, openFlags.noFollow | openFlags.nonBlocking);
      // With no file, nobody has ever listened.
      if (fd < 0) continue;
      futimes(fd, null);
      closeFile(fd);
    }
  }

  #wake(topics: Iterable<Topic>): void {
    for (const topic of topics) for (const listener of this.#listeners.get(topic) ?? []) listener();
  }

  /** If it cannot be read, the readers will fail too, and can report it. */
  #version(): number | undefined {
    try {
      this.db.check();
      return this.db.version;
    } catch {
      this.#troubled = true;
      return undefined;
    }
  }

  /** Throws once the store has been found stranded or damaged. One look does for all the readers of a server. */
  checkStore(): void {
    if (!this.#troubled) return;
    this.db.check();
    this.#troubled = false;
  }

  #look(watches: Iterable<Watch>): void {
    const version = this.#version();
    for (const watch of watches) {
      if (version !== undefined && version === watch.version) continue;
      watch.version = version;
      this.#wake(watch.topics);
    }
  }

  #watch(file: string): Watch {
    const { openSync, closeSync, constants, lstatSync } = nodeFs();
    const path = `${this.folder}/${file}`;
    const look = () => this.#look([watch]);
    const unwatch = orUndefined(() => {
      closeSync(openSync(path, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW, 0o600));
      return lstatSync(path).isFile() ? kernel.watchFile(path, look) : undefined;
    });
    // Looking often is slower than being told, and loses nothing.
    const stop = unwatch ?? every(unwatchedLookMs, look);
    const watch: Watch = { topics: new Set(), version: this.#version(), stop };
    return watch;
  }

  /**
   * Calls `listener` whenever the topic may have changed. Gives a way to stop. Only a member's listener is also called
   * for commits that rang nothing: whoever follows the whole store looks for those at a pace of its own.
   */
  listen(topic: Topic, listener: () => void): () => void {
    const file = fileOf(topic);
    const watch = this.#watches.get(file) ?? this.#watch(file);
    this.#watches.set(file, watch);
    watch.topics.add(topic);
    if (typeof topic === "number") {
      this.#stopLooking ??= every(lookMs, () =>
        this.#look([...this.#watches.values()].filter(({ topics }) => !topics.has("mail") && !topics.has("states"))),
      );
    }
    const listeners = this.#listeners.get(topic) ?? new Set();
    this.#listeners.set(topic, listeners.add(listener));
    return () => {
      listeners.delete(listener);
      if (listeners.size > 0 || this.#listeners.get(topic) !== listeners) return;
      this.#listeners.delete(topic);
      watch.topics.delete(topic);
    };
  }

  /** As `listen`, for all mail and all states. */
  listenToAll(listener: () => void): () => void {
    const stops = [this.listen("mail", listener), this.listen("states", listener)];
    return () => {
      for (const stop of stops) stop();
    };
  }

  close(): void {
    // Readers of a stranded store that is closed under them must not wait on.
    if (this.#listeners.size > 0 && this.db.stranded) this.#look(this.#watches.values());
    this.#stopLooking?.();
    this.#stopLooking = undefined;
    for (const watch of this.#watches.values()) watch.stop();
    this.#watches.clear();
  }
}
