import { isCompiled } from "./self.ts";

/**
 * For a process that will mostly wait. Bun collects garbage on a timer, which is most of an idle watcher's CPU, and only
 * a variable that it reads at start-up slows that timer. So the process starts again in place, with the same pid.
 * Call this before doing anything else.
 */
export function prepareToIdle(): void {
  if (!isCompiled() || process.env.BUN_GC_TIMER_INTERVAL) return;
  try {
    const env = { ...process.env, BUN_GC_TIMER_INTERVAL: "60000" };
    process.execve?.(process.execPath, [process.argv0, ...process.argv.slice(2)], env);
  } catch {
    // The executable was replaced just now. Going on costs only a little CPU.
  }
}
