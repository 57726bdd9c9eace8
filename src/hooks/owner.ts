import { type AgentProcess, asAgent } from "../hosts/agents.ts";
import { walkUp } from "../process/ancestry.ts";
import { storedIdentity } from "../process/identity.ts";
import { readProcess } from "../process/read.ts";
import { isShell } from "../process/shells.ts";
import type { Process } from "../process/source.ts";

/** What hosts put between themselves and a hook, besides a shell. */
const prefix = /(^|\/)(env|timeout)$/;

/** The process that ran this hook. `agent` is undefined if Belay does not recognise it, as under another name. */
export interface Runner {
  agent: AgentProcess | undefined;
  /** Its stored identity. */
  owner: string | null;
}

/** Whether it ends with the hook, where a session goes on: a shell, a launcher such as `npx`, or a subshell. */
function isGoBetween(found: Process, words: string[]): boolean {
  const { argv, forked, ppid } = found;
  const line = argv.join(" ");
  if (isShell(found) || prefix.test(argv[0] ?? "") || line.endsWith(` hook ${words.join(" ")}`)) return true;
  return forked === true && readProcess(ppid)?.argv.join(" ") === line;
}

/** Stops at the first real program, since an agent further up only started the host. `words` follow `hook`. */
export function findRunner(words: string[]): Runner {
  for (const above of walkUp()) {
    const agent = asAgent(above);
    if (agent || !isGoBetween(above, words)) return { agent, owner: storedIdentity(above) };
  }
  return { agent: undefined, owner: null };
}
