/** Turns what `pane start` or `up` was asked for into a launch. */
import { env } from "../env.ts";
import { BelayError, UsageError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import { type HostName, hostNames } from "../hosts/profile.ts";
import type { Environment } from "../hosts/screen-profile.ts";
import { configFile, stateDir } from "../paths.ts";
import { findProgram } from "../process/find-program.ts";
import { isInside } from "../project/repository.ts";
import { nodeFs, realPath } from "../runtime/files.ts";
import { projectOf } from "../setup/settings.ts";
import { looking } from "../store/existing.ts";
import { type Entry, readEntry } from "../team/roster.ts";
import { planWorktree, worktreeOf } from "../team/worktrees.ts";
import { quoted } from "../text/escape.ts";
import { paneVariables } from "./act/ticket.ts";
import type { Launch } from "./agents/launch.ts";
import { afterUpgrade } from "./agents/relaunch.ts";
import { splitArgs } from "./agents/split-args.ts";

/** An error names a folder whole, unless it is absurd. */
const pathCharactersMax = 500;

export interface StartRequest {
  name: string;
  host: HostName;
  dir?: string;
  session?: string;
  unattended?: boolean;
  args: string[];
  /** With any wrapper. Otherwise it is the host's, from PATH. */
  program?: string[];
  resume?: boolean;
  worktree?: boolean;
  role?: string;
  prompt?: string;
  rooms?: string[];
  /** The project whose `up` asks for it. */
  team?: string;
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

/** What starts it as it was, though not with its first prompt. */
export function requestFrom({ name, host, project, launch, role, rooms }: Entry): StartRequest | undefined {
  if (!launch) return undefined;
  const { program, cwd, session } = launch;
  const own = worktreeOf(project, name);
  // `down --clean` may have removed it.
  const worktree = isInside(cwd, own);
  const dir = worktree ? project + cwd.slice(own.length) : cwd;
  const args = splitArgs(launch.args, hosts[host].screen.grammar).flags;
  return { name, host, program, args, dir, worktree, session, rooms, role: role ?? undefined };
}

/** To resume is to go on as before, in whatever is not asked otherwise. */
export async function withRemembered(asked: StartRequest): Promise<StartRequest> {
  const { name, host, dir, args, resume, worktree } = asked;
  const entry = resume && (await looking((db) => db && readEntry(db, { name, project: projectOf(dir ?? ".").root })));
  const before = entry && entry.host === host ? requestFrom(entry) : undefined;
  if (!before) return asked;
  return {
    ...asked,
    ...(dir === undefined && { dir: before.dir, worktree: worktree || before.worktree }),
    ...(args.length === 0 && { args: before.args, program: before.program }),
    session: asked.session ?? before.session,
    role: asked.role ?? before.role,
  };
}

/** Where it will work. Its worktree may be yet to make. */
export async function placeOf({ name, dir = ".", worktree: wanted }: StartRequest) {
  const folder = realPath(dir);
  if (!folder || !nodeFs().statSync(folder).isDirectory()) {
    throw new UsageError(`${quoted(dir, pathCharactersMax)} is not a folder`, {
      hint: `give ${name} the folder that it works in, with --dir or a team file's dir`,
    });
  }
  const worktree = wanted ? await planWorktree(folder, name) : undefined;
  return { cwd: worktree?.cwd ?? folder, project: projectOf(folder).root, worktree };
}

export function argsFor({ name, host, args: given, prompt }: StartRequest): string[] {
  const args = hosts[host].screen.start?.(given) ?? given;
  if (hosts[host].process.headless(args) || hosts[host].process.role(args) !== "session") {
    throw new UsageError(`with these arguments ${host} has no prompt to watch`, {
      hint: `start ${name} as you would to talk to it`,
    });
  }
  if (prompt && args.includes("--"))
    throw new UsageError(`${name} has a prompt, and another among its arguments`, { hint: "give it one of them" });
  return args;
}

export function launchFor(request: StartRequest, cwd: string): Launch {
  const { host, program: remembered = [host] } = request;
  const variables = Object.entries(inheritedEnvironment()).filter(([name]) => !paneVariables.test(name));
  const launch = { program: remembered, args: argsFor(request), cwd, env: Object.fromEntries(variables) };
  const [first = host, ...rest] = request.program ? afterUpgrade(host, launch).program : remembered;
  const program = findProgram(first, env("PATH"), request.program ? cwd : process.cwd());
  if (!program) throw new BelayError(`${first} is not on PATH`, { hint: "install it, or choose another host" });
  return { ...launch, program: [program, ...rest] };
}
