import { identityOf, liveness } from "../../process/identity.ts";
import { readEnviron } from "../../process/read.ts";
import { readTable } from "../../process/table.ts";

/** Set for each run of a handler, to a value of its own. A child that has forked twice has no other tie to it. */
export const handlerVariable = "BELAY_HANDLER";

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

/** Kills the handler's process group, the processes that have its `mark`, and all their descendants. */
export function killHandler(pid: number, mark: string): void {
  const table = readTable();
  // Only a process that is younger than this one can have the mark, and reading an environment is slow.
  const since = table.get(process.pid)?.start ?? 0;
  const roots = table.processes.filter(
    (found) => found.pgid === pid || (found.start >= since && readEnviron(found.pid)?.get(handlerVariable) === mark),
  );
  const all = new Set(roots.flatMap((root) => [root, ...table.descendants(root.pid)]));
  kill(-pid);
  for (const found of all) if (liveness(identityOf(found)) === "alive") kill(found.pid);
}
