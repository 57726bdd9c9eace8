/** How an agent was started, and the commands that start it again. */
import type { Environment, Grammar } from "../../hosts/pane-profile.ts";
import { readCwd, readEnviron, readUid } from "../../process/read.ts";
import type { Process } from "../../process/source.ts";
import type { ProcessTable } from "../../process/table.ts";
import { readLink } from "../../runtime/files.ts";
import type { Database } from "../../store/database.ts";
import type { PaneKey } from "../record.ts";
import type { Pane } from "../tmux/observe.ts";
import { baseName } from "./kinds.ts";
import { isShell, type Occupant } from "./occupant.ts";

export interface Launch {
  /** Any wrapper, the interpreter and the program. */
  program: string[];
  args: string[];
  cwd: string;
  /** Unknown on macOS, where the pane's own is used. */
  env?: Environment;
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
export function captureLaunch({ processes, args }: Occupant, pane: Pane, table: ProcessTable): Launch | string {
  let [outer] = processes;
  let program = outer.argv.slice(0, outer.argv.length - args.length);
  // A program that sets its title overwrites its arguments with blanks.
  if (args.length > 0 && args.every((word) => word === "")) return "it has hidden its flags; use belay pane start";
  for (const parent of table.ancestors(outer.pid)) {
    if (outer.pid === pane.pid || isShell(parent) || packageRunner.test(baseName(parent.argv[0] ?? ""))) break;
    const words = wrapperWords(parent, program, args);
    if (!words) break;
    [outer, program] = [parent, words];
  }
  if (confinement(outer.pid) !== confinement(pane.pid)) return "it runs in a sandbox or as another user";
  if (outer.inexact && args.length > 0) return "its flags cannot be read exactly here; use belay pane start";
  const cwd = readCwd((processes.at(-1) as Process).pid);
  if (!cwd) return "its folder cannot be seen";
  const variables = readEnviron(outer.pid);
  // This one names a wrapper that will be gone.
  variables?.delete("BELAY_DRAIN");
  return { program, args, cwd, env: variables && Object.fromEntries(variables) };
}

/** Parts a host's arguments into the settings that hold for every start, and the words that do not. */
export function splitArgs(args: readonly string[], { switches, lists = [], once }: Grammar) {
  const flags: string[] = [];
  const spent: string[] = [];
  for (let index = 0; index < args.length; ) {
    const word = args[index] as string;
    if (word === "--") return { flags, spent: [...spent, ...args.slice(index + 1)] };
    const name = word.split("=")[0] as string;
    const valuesMax =
      !word.startsWith("-") || word !== name || switches.includes(name) ? 0 : lists.includes(name) ? args.length : 1;
    let end = index + 1;
    while (end < args.length && end - index <= valuesMax && !/^--?[a-zA-Z]|^--$/.test(args[end] as string)) end++;
    (word.startsWith("-") && !once.includes(name) ? flags : spent).push(...args.slice(index, end));
    index = end;
  }
  return { flags, spent };
}

export function saveLaunch(db: Database, { server, pane }: PaneKey, launch: Launch | undefined): void {
  if (launch) db.run("INSERT OR REPLACE INTO pane_launches VALUES (?, ?, ?)", server, pane, JSON.stringify(launch));
  else db.run("DELETE FROM pane_launches WHERE server = ? AND pane = ?", server, pane);
}

export function loadLaunch(db: Database, { server, pane }: PaneKey): Launch | undefined {
  const row = db.get<{ launch: string }>(
    "SELECT launch FROM pane_launches WHERE server = ? AND pane = ?",
    server,
    pane,
  );
  return row && JSON.parse(row.launch);
}
