import { ownRealm, system } from "./read.ts";
import type { Process } from "./source.ts";

/** Every process at about one moment. */
export class ProcessTable {
  readonly #byPid: Map<number, Process>;
  #byParent: Map<number, Process[]> | undefined;

  constructor(
    readonly processes: Process[],
    /** Why the table is hidden or partial, if it is. Then a process that is not in it may well be alive. */
    readonly blindSpot?: string,
  ) {
    this.#byPid = new Map(processes.map((found) => [found.pid, found]));
  }

  get(pid: number): Process | undefined {
    return this.#byPid.get(pid);
  }

  children(pid: number): Process[] {
    this.#byParent ??= Map.groupBy(this.processes, ({ ppid }) => ppid);
    return this.#byParent.get(pid) ?? [];
  }

  /** Nearest first, without the process itself. */
  descendants(pid: number): Process[] {
    const found = new Set(this.children(pid));
    for (const parent of found) for (const child of this.children(parent.pid)) found.add(child);
    return [...found].filter((descendant) => descendant.pid !== pid);
  }

  /** The parent first. */
  ancestors(pid: number): Process[] {
    const found = new Set<Process>();
    const parentOf = (child: Process | undefined) => child && this.get(child.ppid);
    for (let at = parentOf(this.get(pid)); at && !found.has(at); at = parentOf(at)) found.add(at);
    return [...found];
  }
}

export function readTable(): ProcessTable {
  if (!ownRealm()) return new ProcessTable([], "the process table is hidden");
  try {
    const { processes, unreadable } = system.all();
    const unread = unreadable > 0 ? `${unreadable} of the processes cannot be read` : undefined;
    return new ProcessTable(processes, system.blindSpot() ?? unread);
  } catch {
    return new ProcessTable([], "the process table cannot be listed");
  }
}
