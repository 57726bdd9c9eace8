/** One process at a time. Each answer is undefined if the process is gone or cannot be seen, and none throws. */
import { procSource } from "./proc.ts";
import type { Process, Realm, Source, Status } from "./source.ts";
import { sysctlSource } from "./sysctl.ts";

export const system: Source = process.platform === "darwin" ? sysctlSource : procSource;

let realm: Realm | undefined;

/** Undefined where this process cannot even see itself, and then nothing that the system says is believed. */
export function ownRealm(): Realm | undefined {
  realm ??= system.realm();
  return realm;
}

/** Rules out 0 and negative numbers, which `kill` takes as whole groups. */
export function isPid(pid: number): boolean {
  return Number.isInteger(pid) && pid > 0 && pid < 2 ** 31;
}

function guarded<Answer>(ask: (pid: number) => Answer | undefined) {
  return (pid: number) => (isPid(pid) && ownRealm() ? ask(pid) : undefined);
}

export const readStatus: (pid: number) => Status | undefined = guarded(system.status);
export const readProcess: (pid: number) => Process | undefined = guarded(system.process);
export const readUid = guarded(system.uid);
export const readCwd = guarded(system.cwd);
export const readOpenFiles = guarded(system.openFiles);
export const readExecutable = guarded(system.executable);
/** The variables that it was started with. macOS hides those of its own programs. */
export const readEnviron = guarded(system.environ);
