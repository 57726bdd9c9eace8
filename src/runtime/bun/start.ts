import { bindErrno } from "../libc.ts";
import { isCompiled } from "./self.ts";

/** Bun reserves over 2 GiB of addresses that Belay never uses. With these it starts within 400 MiB. */
const frugal = {
  BUN_JSC_jitMemoryReservationSize: String(32 * 1024 * 1024),
  BUN_JSC_structureHeapSizeInKB: String(64 * 1024),
  MIMALLOC_ARENA_RESERVE: "32M",
};

/**
 * Calls into C need Bun's JIT, which it goes without when `ulimit -v` leaves no room. Bun reads its settings only at
 * start-up, so the process then starts again in place. If that does not help, this says so and exits with `exitCode`.
 */
export function requireNativeCalls(exitCode: number): void {
  try {
    bindErrno();
  } catch (error) {
    try {
      const argv = isCompiled() ? process.argv.slice(2) : [...process.execArgv, ...process.argv.slice(1)];
      const env = { ...process.env, ...frugal };
      if (!process.env.BUN_JSC_jitMemoryReservationSize)
        process.execve?.(process.execPath, [process.argv0, ...argv], env);
    } finally {
      const hint = "raise ulimit -v, and allow it memory that can be executed";
      console.error("%s", `belay: error: cannot start here (${(error as Error).message}); ${hint}`);
      process.exit(exitCode);
    }
  }
}
