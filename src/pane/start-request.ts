/** Turns what `pane start` was asked for into a launch. */
import { env } from "../env.ts";
import { BelayError, UsageError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import { type HostName, hostNames } from "../hosts/profile.ts";
import type { Environment } from "../hosts/screen-profile.ts";
import { configFile, stateDir } from "../paths.ts";
import { findProgram } from "../process/find-program.ts";
import { nodeFs, realPath } from "../runtime/files.ts";
import { quoted } from "../text/escape.ts";
import { paneVariables } from "./act/ticket.ts";
import type { Launch } from "./agents/launch.ts";

export interface StartRequest {
  name: string;
  host: HostName;
  dir?: string;
  session?: string;
  unattended: boolean;
  args: string[];
}

/** The caller's, without what would pass the caller's own identity on, and with Belay's paths made absolute. */
export function inheritedEnvironment(): Environment {
  const personal = (name: string) =>
    /^BELAY_(AS|DRAIN)$/.test(name) ||
    hostNames.some(
      (host) => hosts[host].process.sessionVariable === name || hosts[host].screen.childVariables?.test(name),
    );
  const kept = Object.fromEntries(Object.entries(process.env as Environment).filter(([name]) => !personal(name)));
  for (const name of ["PANE_STATE_FILE", "PANE_WATCHDOG_LOG"]) {
    if (kept[name]) kept[name] = process.getBuiltinModule("node:path").resolve(kept[name]);
  }
  return {
    ...kept,
    ...(kept.BELAY_HOME && { BELAY_HOME: stateDir() }),
    ...(kept.BELAY_CONFIG && { BELAY_CONFIG: configFile() }),
  };
}

export function launchFor({ host, dir = ".", args: given }: StartRequest): Launch {
  const cwd = realPath(dir);
  if (!cwd || !nodeFs().statSync(cwd).isDirectory()) {
    throw new UsageError(`${quoted(dir)} is not a folder`, { hint: "give --dir the folder that the agent works in" });
  }
  const program = findProgram(host, env("PATH"), process.cwd());
  if (!program) throw new BelayError(`${host} is not on PATH`, { hint: "install it, or choose another --host" });
  const args = hosts[host].screen.start?.(given) ?? given;
  if (hosts[host].process.headless(args) || hosts[host].process.role(args) !== "session") {
    throw new UsageError(`with these arguments ${host} has no prompt to watch`, {
      hint: "start it as you would to talk to it",
    });
  }
  const variables = Object.entries(inheritedEnvironment()).filter(([name]) => !paneVariables.test(name));
  return { program: [program], args, cwd, env: Object.fromEntries(variables) };
}
