import { type Agent, asAgent } from "../hosts/agents.ts";
import { walkUp } from "../process/ancestry.ts";
import { formatIdentity, identityOf } from "../process/identity.ts";

/** What hosts put between themselves and a hook. */
const goBetween = /(^|\/)-?((ba|da|z|k|a|fi)?sh|env|timeout)$/;

/** The process that ran this hook. `agent` is undefined if Belay does not recognise it, as under another name. */
export interface Runner {
  agent: Agent | undefined;
  /** Its stored identity. */
  owner: string | null;
}

/** Stops at the first real program, since an agent further up only started the host. */
export function findRunner(): Runner {
  for (const above of walkUp()) {
    const agent = asAgent(above);
    if (agent || !goBetween.test(above.argv[0] ?? "")) return { agent, owner: formatIdentity(identityOf(above)) };
  }
  return { agent: undefined, owner: null };
}
