/** The run has a PID namespace of its own, so every process in it descends from this one. */
import { readdirSync, readFileSync } from "node:fs";
import { orUndefined } from "../../src/errors.ts";
import { isRunning } from "../support/running.ts";

export const readOf = (pid: number, file: string) =>
  orUndefined(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? "";

export const commandOf = (pid: number) => readOf(pid, "cmdline").replaceAll("\0", " ").trim();

export function descendants(): number[] {
  if (process.pid !== 1) throw new Error("this is not the run's own namespace");
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 1 && isRunning(pid));
}

/** It may have ended by itself. */
export function signal(pid: number, name: NodeJS.Signals): void {
  orUndefined(() => process.kill(pid, name));
}

/** All are stopped first, so that none sees another die. */
export function killDescendants(spared?: number): void {
  for (;;) {
    const pids = descendants().filter((pid) => pid !== spared);
    if (pids.length === 0) return;
    for (const name of ["SIGSTOP", "SIGKILL"] as const) for (const pid of pids) signal(pid, name);
    Bun.sleepSync(2);
  }
}
