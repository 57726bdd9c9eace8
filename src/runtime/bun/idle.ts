import { isCompiled } from "./self.ts";

/** For a process that serves. The executable starts out slow to compile code, for the sake of short commands. */
export function prepareToServe(): void {
  Bun.unsafe.setJITPolicy(1);
}

/**
 * For a process that will mostly wait. Bun reads these settings only at start-up, so the process starts again in place,
 * with the same pid. Call this before doing anything else. With `bursts` of hard work, it keeps the optimising compiler.
 */
export function prepareToIdle({ bursts } = { bursts: false }): void {
  if (!isCompiled() || process.env.BUN_GC_TIMER_INTERVAL) return;
  // Timed garbage collection is most of an idle watcher's CPU, and the optimising compiler 4 MB of its memory.
  const quiet = { BUN_GC_TIMER_INTERVAL: "60000", BUN_JSC_useDFGJIT: bursts ? "1" : "0" };
  try {
    process.execve?.(process.execPath, [process.argv0, ...process.argv.slice(2)], { ...process.env, ...quiet });
  } catch {
    // The executable was replaced just now. Going on costs only a little CPU.
  }
}
