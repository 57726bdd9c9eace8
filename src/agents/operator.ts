/** What only a person may do: answer an agent's request, or make a token that can. */
import { env } from "../env.ts";
import { RefusedError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import { hostNames } from "../hosts/profile.ts";
import { ancestry } from "../process/ancestry.ts";
import { invocation, matchInvocation } from "../process/match.ts";
import { readEnviron } from "../process/read.ts";
import { myAgent } from "./my-agent.ts";

/** What hosts give to the commands that they run. A detached child has no agent above it, but still has these. */
export const agentVariables = Object.values(hosts).flatMap(({ process }) =>
  [process.sessionVariable, process.commandVariable, process.pidVariable].filter((name) => name !== undefined),
);

/** Why this process may be an agent's, if it may. */
function doubt(): string | undefined {
  const { agent, certain } = myAgent();
  if (agent) return `this runs under ${agent.host} (pid ${agent.process.pid})`;
  const inherited = agentVariables.find((name) => env(name));
  if (inherited) return `${inherited} is set, as it is for an agent's commands`;
  if (!certain) return "what started this cannot be seen for sure, as in a sandbox";
  for (const above of ancestry()) {
    // A host runs commands outside a conversation too, as `claude mcp serve` does.
    const host = hostNames.find((name) => matchInvocation(invocation(above), hosts[name].process).matched);
    if (host) return `this runs under ${host} (pid ${above.pid})`;
    const environ = readEnviron(above.pid);
    const dropped = agentVariables.find((name) => environ?.get(name));
    if (dropped) return `process ${above.pid}, above this one, was started with an agent's ${dropped}`;
  }
  return undefined;
}

export const isOperator = () => doubt() === undefined;

/** Refuses unless it is certain that no agent is above the caller. A script is fine. `action` follows "may". */
export function requireOperator(action: string): void {
  const reason = doubt();
  if (!reason) return;
  throw new RefusedError(`only a person may ${action}, and ${reason}`, {
    hint: "run it yourself, in a terminal that no agent started",
  });
}
