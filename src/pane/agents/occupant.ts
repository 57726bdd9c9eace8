/** Finds what runs in a pane, from its process tree. */

import { hosts } from "../../hosts/hosts.ts";
import { baseName, invocation } from "../../process/match.ts";
import { isInteractiveShell, isShell } from "../../process/shells.ts";
import type { Process } from "../../process/source.ts";
import type { ProcessTable } from "../../process/table.ts";
import type { Pane } from "../tmux/listing.ts";
import type { Kind, Kinds } from "./kinds.ts";
import { isTee, isTerminal, streamOf } from "./output.ts";

export interface Occupant {
  kind: Kind;
  args: string[];
  /** The outermost first, then those that it only hands over to, as npm's launchers do. */
  processes: [Process, ...Process[]];
}

const editor = /^(n?vim?|vim\.\w+|view|nano|pico|micro|emacs(client)?|hx|kak|joe|mcedit|editor|less|more|pager)$/;

/** What an editor, a debugger or a terminal inside the pane runs is on a terminal of its own, not on the pane's. */
function sharesTerminal(process: Process, root: Process): boolean {
  return process.foregroundPgid === root.foregroundPgid;
}

export function foregroundOf(pane: Pane, table: ProcessTable): Process | undefined {
  const group = table.get(pane.pid)?.foregroundPgid;
  return pane.exit || group === undefined ? undefined : table.get(group);
}

/** False after Ctrl-Z, when the shell has taken it back. */
export function hasTerminal({ pgid, foregroundPgid }: Process): boolean {
  return pgid === foregroundPgid;
}

/** The agent nearest to the pane's own process. One that has the terminal, and one that is known, come first. */
export function findOccupant(
  pane: Pick<Pane, "pid" | "exit">,
  table: ProcessTable,
  kinds: Kinds,
): Occupant | undefined {
  const root = pane.exit ? undefined : table.get(pane.pid);
  if (!root) return undefined;
  const candidates = [root, ...table.descendants(root.pid)].flatMap((process) => {
    const found = sharesTerminal(process, root) && kinds.of(process);
    return found ? [{ process, ...found, rank: (hasTerminal(process) ? 0 : 2) + Number(found.guessed) }] : [];
  });
  const [best] = candidates.toSorted((a, b) => a.rank - b.rank);
  if (!best) return undefined;
  const processes: Occupant["processes"] = [best.process];
  const kind = kinds.named(best.label);
  for (const { process, label, args } of candidates) {
    const outer = processes.at(-1) as Process;
    // A wrapper script may put flags of its own before those that it was given.
    const adds = isShell(outer) && kind.host && !hosts[kind.host].process.headless(args);
    const passed = adds ? args.slice(Math.max(0, args.length - best.args.length)) : args;
    const same = label === best.label && passed.join("\0") === best.args.join("\0");
    if (same && process.ppid === outer.pid) processes.push(process);
  }
  return { kind, args: best.args, processes };
}

/** An editor, pager or shell that the agent has opened for a person, on its own screen. */
export function guestOf({ processes: [agent] }: Occupant, table: ProcessTable): string | undefined {
  const name = ({ argv }: Process) => baseName(argv[0] ?? "");
  const guest = table
    .descendants(agent.pid)
    .filter((process) => sharesTerminal(process, agent))
    .find(
      (process) => editor.test(name(process)) || (isInteractiveShell(process) && isTerminal(streamOf(process.pid, 0))),
    );
  return guest && name(guest);
}

/**
 * The pids of what an agent has started as hosts start a tool call: through a shell, or in a group of its own. With
 * `anyWay`, of all that it has started, unless it is a shell script, which does everything so.
 */
export function toolCandidates({ processes }: Occupant, table: ProcessTable, anyWay: boolean): number[] {
  const agent = processes.at(-1) as Process;
  const listens = (process: Process) => process.argv.some((word) => /(^|[\s/])belay['"]?( |$)/.test(word));
  const asHostsDo = (child: Process) => child.pgid !== agent.pgid || (isShell(child) && !invocation(child).matched);
  return table
    .children(agent.pid)
    .filter((child) => child.state !== "zombie" && !listens(child) && !isTee(child))
    .filter((child) => asHostsDo(child) || (anyWay && !isShell(agent)))
    .map(({ pid }) => pid);
}
