/** The mail stores of a run, one after another. Each is read into the ledger once nothing can change it. */
import { copyFileSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { orUndefined } from "../../src/errors.ts";
import { readMailStore } from "./check/stores.ts";
import type { Ledger, Store } from "./ledger.ts";

/** Whether any process of the run has the file open, under whatever name. */
function isOpen(path: string): boolean {
  const { dev, ino } = statSync(path);
  return readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => orUndefined(() => readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)) ?? [])
    .map((fd) => orUndefined(() => statSync(fd)))
    .some((file) => file?.dev === dev && file.ino === ino);
}

export class Stores {
  /** What is unsound in those that have been read. */
  readonly problems: string[] = [];
  readonly #unread = new Map<string, Store>();
  #live: Store;

  constructor(
    private readonly ledger: Ledger,
    private readonly scratch: string,
  ) {
    this.#live = this.#begin(0);
  }

  #begin(from: number): Store {
    const store = { from, until: Infinity, pending: new Map(), tasks: new Map() };
    this.ledger.stores.push(store);
    return store;
  }

  /** Reads a copy, since SQLite needs room and the run's disk may be full. */
  #read(folder: string, store: Store): void {
    const copy = mkdtempSync(`${this.scratch}/store-`);
    for (const file of ["mail.db", "mail.db-wal"]) {
      if (existsSync(`${folder}/${file}`)) copyFileSync(`${folder}/${file}`, `${copy}/${file}`);
    }
    const { ids, pending, tasks, problems } = readMailStore(`${copy}/mail.db`, { drained: store === this.#live });
    rmSync(copy, { recursive: true });
    Object.assign(store, { pending, tasks });
    const { holders, stores } = this.ledger;
    // Messages that were in the same stores share one list.
    const lists = new Map<Store[] | undefined, Store[]>();
    for (const id of ids) {
      const before = holders.get(id);
      const list = lists.get(before) ?? stores.filter((each) => each === store || before?.includes(each));
      lists.set(before, list);
      holders.set(id, list);
    }
    this.problems.push(...problems.map((problem) => `store ${this.ledger.stores.indexOf(store)}: ${problem}`));
  }

  /** At some moment since `from`, the live store gave way to another. It is now in `folder`. */
  replaced(folder: string, from: number): void {
    this.#live.until = performance.now();
    this.#unread.set(folder, this.#live);
    this.#live = this.#begin(from);
    // The disk has no room to keep them all.
    for (const [earlier, store] of this.#unread) {
      if (isOpen(`${earlier}/mail.db`)) continue;
      this.#read(earlier, store);
      rmSync(earlier, { recursive: true });
      this.#unread.delete(earlier);
    }
  }

  /** At the end of the run. The live store is in `liveFolder`. */
  readRest(liveFolder: string): void {
    for (const [folder, store] of [...this.#unread, [liveFolder, this.#live] as const]) this.#read(folder, store);
  }
}
