import { readProcess, readStatus, system } from "./read.ts";
import type { Process } from "./source.ts";

/** Deeper than any real tree. It ends a walk that reused pids have bent into a ring. */
const depthMax = 1024;

/**
 * Walks upwards one read at a time, so that a caller who stops early pays for no more. Returns whether it reached the
 * top, with no link hidden and no sandbox's wall in the way.
 */
export function* walkUp(pid = process.pid): Generator<Process, boolean> {
  let child = readStatus(pid);
  for (let depth = 0; child && depth < depthMax; depth++) {
    if (child.ppid === 0) return !system.sandboxed();
    const parent = readProcess(child.ppid);
    // One that started after its child is a stranger who was given the parent's pid.
    if (!parent || parent.start > child.start) return false;
    yield parent;
    child = parent;
  }
  return false;
}

/** The parent first. */
export const ancestry = (pid = process.pid): Process[] => [...walkUp(pid)];
