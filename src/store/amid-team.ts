/** An older Belay refuses a migrated store, and a team may be running on one. */
import { ensureSupervisor } from "../agents/supervisor/start.ts";
import { errorMessage, RefusedError } from "../errors.ts";
import { installedProgram, privateStoreFile, stateDir } from "../paths.ts";
import { isInside } from "../project/repository.ts";
import { exists, realPath } from "../runtime/files.ts";
import { installProgram, programChange } from "../setup/program.ts";
import { readProjects } from "../setup/settings.ts";

/** Hooks run the installed program, and an older one would fail in silence. */
function renewProgram(store: string): void {
  try {
    const change = exists(installedProgram()) && programChange(Object.keys(readProjects()));
    if (change) installProgram(change);
  } catch (cause) {
    const what = `${store} is not migrated until ${installedProgram()}, which hooks run, is renewed`;
    throw new RefusedError(`${what}: ${errorMessage(cause)}`, {
      hint: "it was left untouched: run belay setup once outside any sandbox",
      cause,
    });
  }
}

export async function migrateAmidTeam(store: string, migrate: () => Promise<void>): Promise<void> {
  // A program may have opened a folder that is not this environment's.
  if (!isInside(store, realPath(stateDir()) ?? stateDir())) return migrate();
  renewProgram(store);
  await migrate();
  // An older watchdog has stopped checking, and an idle team runs no hook that would start the supervisor.
  // In a sandbox this is left to the next hook.
  if (exists(privateStoreFile())) await ensureSupervisor().catch(() => {});
}
