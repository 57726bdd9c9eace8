import { type Agent, asAgent } from "../hosts/agents.ts";
import { walkUp } from "../process/ancestry.ts";
import { formatIdentity, identityOf } from "../process/identity.ts";
import { readProcess } from "../process/read.ts";
import type { Process } from "../process/source.ts";

/** What hosts put between themselves and a hook. */
const shell = /(^|\/)-?((ba|da|z|k|a|fi)?sh|env|timeout)$/;

/** The process that ran this hook. `agent` is undefined if Belay does not recognise it, as under another name. */
export interface Runner {
  agent: Agent | undefined;
  /** Its stored identity. */
  owner: string | null;
}

/** Whether it ends with the hook, where a session goes on: a shell, a launcher such as `npx`, or a subshell. */
function isGoBetween({ argv, forked, ppid }: Process, words: string[]): boolean {
  const line = argv.join(" ");
  if (shell.test(argv[0] ?? "") || line.endsWith(` hook ${words.join(" ")}`)) return true;
  return forked === true && readProcess(ppid)?.argv.join(" ") === line;
}

/** Stops at the first real program, since an agent further up only started the host. `words` follow `hook`. */
export function findRunner(words: string[]): Runner {
  for (const above of walkUp()) {
    const agent = asAgent(above);
    if (agent || !isGoBetween(above, words)) return { agent, owner: formatIdentity(identityOf(above)) };
  }
  return { agent: undefined, owner: null };
}
