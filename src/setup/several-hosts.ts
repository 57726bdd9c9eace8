/** `belay setup` over several hosts. */
import { BelayError, UsageError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import { type HostName, hostNames } from "../hosts/profile.ts";
import { log } from "../log.ts";
import { onPath } from "../process/find-program.ts";
import { exists } from "../runtime/files.ts";
import { looking } from "../store/existing.ts";
import { filesUsedBy } from "./journal.ts";
import { checkMode, modesOf } from "./modes.ts";
import { removeSetup } from "./remove.ts";
import type { SetupReport } from "./report.ts";
import { projectOf, setupFor } from "./settings.ts";
import { reachHub, refuseExposedState, type SetupOptions, setUp } from "./setup.ts";

export async function installedHosts(): Promise<HostName[]> {
  const homes = await Promise.all(hostNames.map(async (host) => (await hosts[host].setup()).home()));
  const isNamed = (host: HostName) => !hosts[host].process.commandLine && onPath(host);
  return hostNames.filter((host, index) => isNamed(host) || exists(homes[index] as string));
}

/** One host's broken file does not hold up the others. Gives the first failure's exit code. */
async function forEach(names: HostName[], run: (host: HostName) => Promise<void>): Promise<number> {
  const failures: BelayError[] = [];
  for (const host of new Set(names)) {
    await run(host).catch(async (error) => {
      if (!(error instanceof BelayError)) throw error;
      await log.error(`${host}: ${error.message}`, error.hint);
      failures.push(error);
    });
  }
  return failures[0]?.exitCode ?? 0;
}

/** With no host named, sets up those that are installed. */
export async function setUpAll(named: HostName[], options: SetupOptions, show: (report: SetupReport) => void) {
  for (const host of named) checkMode(host, options.mode);
  refuseExposedState(projectOf(options.folder));
  const installed = await installedHosts();
  const chosen =
    named.length > 0 ? named : hostNames.filter((host) => installed.includes(host) || setupFor(host, options.folder));
  if (chosen.length === 0) {
    throw new UsageError("found no agent host on PATH or in your home folder", {
      hint: `name one to set it up all the same: belay setup ${hostNames.join("|")}`,
    });
  }
  if (!options.dryRun) await reachHub();
  return forEach(chosen, async (host) => {
    const possible = options.mode === undefined || modesOf(host).includes(options.mode);
    if (!possible) await log.warn(`${host} has no ${options.mode} mode, so it keeps its own`);
    show(await setUp(host, possible ? options : { ...options, mode: undefined }));
  });
}

/** With no host named, removes all that have anything in this project. */
export async function removeAll(named: HostName[], options: SetupOptions, show: (report: SetupReport) => void) {
  const { root } = projectOf(options.folder);
  const present = await looking(async (db) =>
    hostNames.filter((host) => setupFor(host, options.folder) || (db && filesUsedBy(db, root, host).length > 0)),
  );
  if (named.length + present.length === 0) await log.info(`nothing is set up in ${root}`);
  return forEach(named.length > 0 ? named : present, async (host) => show(await removeSetup(host, options)));
}
