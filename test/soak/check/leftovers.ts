import { readdirSync, readFileSync } from "node:fs";
import { isRunning } from "../../support/running.ts";

/** Every other process in this PID namespace, which nothing that the run started can have left. */
export function leftovers(): string[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && pid !== process.pid && isRunning(pid))
    .map((pid) => `still running: ${readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim()}`);
}
