import { UsageError } from "../../errors.ts";
import { nearestAgent } from "../../hosts/agents.ts";
import { ancestry } from "../../process/ancestry.ts";
import { formatIdentity, identify, identityOf } from "../../process/identity.ts";
import type { Process } from "../../process/source.ts";
import type { Database } from "../../store/database.ts";

export function givenOwner(pid: number): string {
  const identity = identify(pid);
  if (identity) return formatIdentity(identity);
  throw new UsageError(`no process ${pid} can be seen from here`, { hint: "give --owner the pid of a running agent" });
}

/** The `sh -c "belay …"` of a `system()` call, which ends with this process. */
function isPassingShell({ argv: [program = "", flag, script = ""] }: Process): boolean {
  return /(^|\/)(ba|da|z|k|a)?sh$/.test(program) && flag === "-c" && !/[;|\n]|&(?!\d)/.test(script.trim());
}

/** Whose turn a script reports: the caller's, unless the caller is an agent's tool or a subshell of who opened it. */
export function scriptOwner(db: Database, opensTurn: boolean): string | undefined {
  const { ancestors } = ancestry();
  const stored = (found: Process) => formatIdentity(identityOf(found));
  const known = (found: Process) =>
    db.get("SELECT 1 FROM drain_sessions WHERE owner = ? AND host IS NULL AND turn IS NOT NULL", stored(found));
  const opener = opensTurn ? undefined : ancestors.find(known);
  const caller = ancestors.find((found) => !isPassingShell(found));
  // An agent runs each command in a shell of its own.
  const agent = nearestAgent().agent?.process;
  const owner = opener ?? (agent && caller?.ppid === agent.pid && caller.argv.includes("-c") ? agent : caller);
  return owner && stored(owner);
}
