/** The agent that this process works for: by the processes above it, and by what they have passed down. */
import { env } from "../env.ts";
import { type AgentProcess, asAgent, mightBeAgent } from "../hosts/agents.ts";
import { hosts } from "../hosts/hosts.ts";
import { type HostName, hostNames } from "../hosts/profile.ts";
import { walkUp } from "../process/ancestry.ts";
import type { Process } from "../process/source.ts";

export interface Search {
  host?: HostName;
  /** Look above this process, in place of the caller. */
  above?: number;
  /** Stop at the first process that is neither an agent nor one of these. */
  through?(process: Process): boolean;
}

interface Above {
  agent?: AgentProcess;
  /** Where the search stopped: the agent, or what `through` did not pass. */
  runner?: Process;
  /** With no agent: whether that proves there is none. A sandbox hides what is above it. */
  certain: boolean;
}

export function myAgent({ host, above = process.pid, through }: Search = {}): Above {
  const walk = walkUp(above);
  let doubt = false;
  for (let step = walk.next(); ; step = walk.next()) {
    if (step.done) return { certain: step.value && !doubt };
    const agent = asAgent(step.value);
    if (agent && (!host || agent.host === host)) return { agent, runner: step.value, certain: true };
    if (through && !through(step.value)) return { runner: step.value, certain: false };
    doubt ||= mightBeAgent(step.value, host);
  }
}

/** The agents above `agent`, nearest first. */
export function* agentsAbove(agent: AgentProcess): Generator<AgentProcess> {
  const next = myAgent({ above: agent.process.pid }).agent;
  if (!next) return;
  yield next;
  yield* agentsAbove(next);
}

export type SessionIds = Partial<Record<HostName, string>>;

/** The ids in an environment. A nested agent passes on those of the agents above it. */
export function inheritedIds(variable: (name: string) => string | undefined = env): SessionIds {
  const ids: SessionIds = {};
  for (const host of hostNames) {
    const { sessionVariable } = hosts[host].process;
    const id = sessionVariable && variable(sessionVariable);
    if (id) ids[host] = id;
  }
  return ids;
}

/** The hub ties these keys to a name. In a sandbox nothing says which id is the nearest agent's, so the set is one key. */
export function sessionKey(ids: SessionIds): string {
  return hostNames.flatMap((host) => (ids[host] ? `${host}:${ids[host]}` : [])).join(" ");
}

/** `owner` is a stored identity. With an id, the key tells apart two processes that have one conversation open. */
export function ownerKey(owner: string, id?: string): string {
  return id ? `process:${owner} ${id}` : `process:${owner}`;
}
