import { ensureSupervisor } from "../../agents/supervisor/start.ts";
import { installedProgram } from "../../paths.ts";
import { exists } from "../../runtime/files.ts";
import { installProgram, programChange } from "../../setup/program.ts";
import { readProjects } from "../../setup/settings.ts";

/** An older Belay refuses a migrated store, and a team may be running on one. */
export async function aroundUpgrade(migrate: () => Promise<void>): Promise<void> {
  // Hooks run the installed program, and would fail in silence.
  const change = exists(installedProgram()) && programChange(Object.keys(readProjects()));
  if (change) installProgram(change);
  await migrate();
  // An older watchdog has stopped checking, and an idle team runs no hook that would start the supervisor.
  await ensureSupervisor();
}
