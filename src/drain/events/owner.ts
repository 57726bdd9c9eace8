import { myAgent } from "../../agents/my-agent.ts";
import { UsageError } from "../../errors.ts";
import { ancestry } from "../../process/ancestry.ts";
import { formatIdentity, identify, ownIdentity, storedIdentity } from "../../process/identity.ts";
import { isShell } from "../../process/shells.ts";
import type { Process } from "../../process/source.ts";
import type { Database } from "../../store/database.ts";

export function givenOwner(pid: number): string {
  const identity = identify(pid);
  if (identity) return formatIdentity(identity);
  throw new UsageError(`no process ${pid} can be seen from here`, { hint: "give --owner the pid of a running agent" });
}

/** A process that ends with this one: `timeout 5 belay …`, or the `sh -c "belay …"` of a `system()` call. */
function isPassing(found: Process): boolean {
  const { argv } = found;
  const own = process.argv.slice(2);
  if (own.every((word, at) => word === argv.at(at - own.length))) return true;
  const [, flag, script = ""] = argv;
  return isShell(found) && flag === "-c" && !/[;|\n]|&(?!\d)/.test(script.trim());
}

/** Whose turn a script reports: the caller's, unless the caller is an agent's tool or a subshell of who opened it. */
export function scriptOwner(db: Database, opensTurn: boolean): string | undefined {
  // A shell becomes its last command, so the script that reported before may be this very process.
  if (db.get("SELECT 1 FROM drain_sessions WHERE owner = ?", ownIdentity())) return ownIdentity();
  const ancestors = ancestry();
  const known = (found: Process) =>
    db.get("SELECT 1 FROM drain_sessions WHERE owner = ? AND host IS NULL AND turn IS NOT NULL", storedIdentity(found));
  const opener = opensTurn ? undefined : ancestors.find(known);
  const caller = myAgent({ through: isPassing }).runner;
  // An agent runs each command in a shell of its own.
  const agent = myAgent().agent?.process;
  const owner = opener ?? (agent && caller?.ppid === agent.pid && caller.argv.includes("-c") ? agent : caller);
  return owner && storedIdentity(owner);
}
