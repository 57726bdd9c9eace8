/** Reads from a running agent how it was started. */

import { hosts } from "../../hosts/hosts.ts";
import { storedIdentity } from "../../process/identity.ts";
import { baseName } from "../../process/match.ts";
import { readCwd, readEnviron, readUid } from "../../process/read.ts";
import { isInteractiveShell, isShell } from "../../process/shells.ts";
import type { Process } from "../../process/source.ts";
import type { ProcessTable } from "../../process/table.ts";
import { exists, readLink } from "../../runtime/files.ts";
import { wallMs } from "../../time.ts";
import type { PaneAgent } from "../record.ts";
import type { Kind } from "./kinds.ts";
import type { Launch } from "./launch.ts";
import type { Occupant } from "./occupant.ts";
import { readOutput, streamOf } from "./output.ts";

export interface Discovered {
  agent: PaneAgent;
  launch?: Launch;
}

/** These start a program and then only wait for it, so it is the same without them. */
const packageRunner = /^(npm|npx|pnpm|yarn|bunx|uvx?|pipx|poetry)( |$)/;

/** The words that a wrapper such as `belay drain --` or `firejail` has before the command that it runs. */
function wrapperWords(parent: Process, command: string[], args: string[]): string[] | undefined {
  const end = parent.argv.length - args.length;
  const named = baseName(parent.argv[end - 1] ?? "") === baseName(command.at(-1) ?? "");
  const passed = args.every((word, index) => parent.argv[end + index] === word);
  return named && passed && end > 1 ? parent.argv.slice(0, end) : undefined;
}

function confinement(pid: number): string {
  return [readUid(pid), ...["mnt", "net", "pid", "user"].map((space) => readLink(`/proc/${pid}/ns/${space}`))].join();
}

/** Reads it from the running agent. Gives a reason if starting it again would not give the same. */
function captureLaunch({ processes, args }: Occupant, root: number, table: ProcessTable): Launch | string {
  let [outer] = processes;
  let program = outer.argv.slice(0, outer.argv.length - args.length);
  // A program that sets its title overwrites its arguments with blanks.
  if (args.length > 0 && args.every((word) => word === "")) return "it has hidden its flags; use belay pane start";
  for (const parent of table.ancestors(outer.pid)) {
    if (outer.pid === root || isShell(parent) || packageRunner.test(baseName(parent.argv[0] ?? ""))) break;
    const words = wrapperWords(parent, program, args);
    if (!words) break;
    [outer, program] = [parent, words];
  }
  if (confinement(outer.pid) !== confinement(root)) return "it runs in a sandbox or as another user";
  const parent = table.get(outer.ppid);
  if (outer.pid !== root && parent && !isShell(parent) && /^(pipe|socket):/.test(streamOf(outer.pid, 0) ?? "")) {
    return "it takes its input from the program that started it";
  }
  const folder = readCwd((processes.at(-1) as Process).pid);
  if (!folder) return "its folder cannot be seen";
  const variables = readEnviron(outer.pid);
  // This one names a wrapper that will be gone.
  variables?.delete("BELAY_DRAIN");
  // A script that was given by a relative path may have changed its folder since.
  const script = program.at(-1) as string;
  const holdsScript = (place: string | undefined) => place && exists(`${place}/${script}`);
  const cwd = (script.startsWith("/") ? undefined : [folder, variables?.get("PWD")].find(holdsScript)) ?? folder;
  return { program, args, cwd, env: variables && Object.fromEntries(variables) };
}

/** `launch` may be the reason that there is none. */
export function newPaneAgent(kind: Kind, args: string[], launch: Launch | string): Discovered {
  const known = typeof launch === "string" ? undefined : launch;
  const profile = kind.host && hosts[kind.host].process;
  const agent = {
    kind: kind.label,
    processes: [],
    seenAt: wallMs(),
    conversation: profile?.resumeId(args),
    refusal: (kind.host && kind.refusal(args)) ?? (typeof launch === "string" ? launch : undefined),
    unchecked: profile?.unattended(args) ? { folder: known?.cwd ?? "/" } : undefined,
  };
  return { agent, launch: known };
}

/** All that can be read only while the agent runs. `root` is the pane's own process. */
export function discover(occupant: Occupant, root: number, table: ProcessTable): Discovered {
  const { kind, args, processes } = occupant;
  const { agent, launch } = newPaneAgent(kind, args, captureLaunch(occupant, root, table));
  const above = table.ancestors(processes[0].pid);
  const shell = above.slice(0, above.findIndex(({ pid }) => pid === root) + 1).some(isInteractiveShell);
  return {
    agent: { ...agent, processes: processes.map(storedIdentity), output: readOutput(processes[0]), shell },
    launch,
  };
}
