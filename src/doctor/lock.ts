/** Who holds a store's lock. Only Linux lists locks. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { quote } from "shlex";
import { orUndefined } from "../errors.ts";
import { readProcess } from "../process/read.ts";
import { fault, type Verdict } from "./finding.ts";

/** The rest of a command line may be somebody's message. */
const command = /^\S+(?: hub)?(?: [a-z]+(?= |$))?/;

/** The list's device numbers are not those of `stat` on every filesystem, so the process's own files settle it. */
function hasOpen(pid: number, path: string): boolean {
  const { dev, ino } = statSync(path);
  return readdirSync(`/proc/${pid}/fd`).some((fd) => {
    const open = orUndefined(() => statSync(`/proc/${pid}/fd/${fd}`));
    return open?.dev === dev && open.ino === ino;
  });
}

/** A writer locks the log's index, the last process to close a store locks the file, and a restore the folder. */
function holderOf(store: string): number | undefined {
  const locks = [...readFileSync("/proc/locks", "utf8").matchAll(/^\d+: \w+ +ADVISORY +WRITE (\d+) \w+:\w+:(\d+) /gm)];
  for (const path of [`${store}-shm`, store, dirname(store)]) {
    const inode = String(statSync(path, { bigint: true, throwIfNoEntry: false })?.ino);
    const held = locks.find(([, pid, locked]) => locked === inode && orUndefined(() => hasOpen(Number(pid), path)));
    if (held) return Number(held[1]);
  }
  return undefined;
}

export function lockedFault(store: string): Verdict {
  const holder = readProcess(orUndefined(() => holderOf(store)) ?? 0);
  if (!holder) {
    const fix = `outside any sandbox, look for a stopped belay or an open sqlite3 shell with: lsof ${quote(store)}`;
    return fault(`the store ${store} is locked by a process that cannot be seen from here`, fix);
  }
  const { pid, argv, state } = holder;
  const detail = `the store ${store} is locked by process ${pid} (${command.exec(argv.join(" "))?.[0] ?? "unnamed"})`;
  return state === "stopped"
    ? fault(`${detail}, which is stopped`, `resume it with fg or kill -CONT ${pid}, or end it with kill -KILL ${pid}`)
    : fault(detail, `let it finish, or end it with: kill ${pid}`);
}
