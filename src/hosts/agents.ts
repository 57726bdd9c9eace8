/** Finds agents among processes. */
import { type Identity, identityOf } from "../process/identity.ts";
import { invocation, matchInvocation, mightRun } from "../process/match.ts";
import type { Process } from "../process/source.ts";
import { hosts } from "./hosts.ts";
import type { Role } from "./process-profile.ts";
import { type HostName, hostNames } from "./profile.ts";

export interface AgentProcess {
  host: HostName;
  role: Exclude<Role, "tool">;
  process: Process;
  identity: Identity;
  /** The words after its program, for its host's profile to read. */
  args: string[];
}

/** The agent that this process is, if it is one. */
export function asAgent(process: Process): AgentProcess | undefined {
  const found = invocation(process);
  if (!found.matched || process.state === "zombie") return undefined;
  const host = hostNames.find((name) => matchInvocation(found, hosts[name].process).matched);
  const role = host && hosts[host].process.role(found.args);
  if (!host || !role || role === "tool") return undefined;
  // A subshell has its agent's command line, and outlives it.
  if (process.forked && role === "session") return undefined;
  return { host, role, process, identity: identityOf(process), args: found.args };
}

/** Its command line names a host's program, but cannot be read for sure. */
export function mightBeAgent(process: Process, host?: HostName): boolean {
  const found = invocation(process);
  return (host ? [host] : hostNames).some((name) => mightRun(process.argv, found, hosts[name].process));
}

/** A launcher passes its arguments on to the real program, as npm's wrappers do. */
function launches(outer: AgentProcess, inner: AgentProcess): boolean {
  return outer.host === inner.host && outer.args.join("\0") === inner.args.join("\0");
}

/** The agents among these processes, each once: the real program, without the launcher above it. */
export function agentsAmong(processes: readonly Process[]): AgentProcess[] {
  const agents = new Map(processes.flatMap((found) => asAgent(found) ?? []).map((agent) => [agent.process.pid, agent]));
  const launchers = new Set<AgentProcess>();
  for (const agent of agents.values()) {
    const parent = agents.get(agent.process.ppid);
    if (parent && launches(parent, agent)) launchers.add(parent);
  }
  return [...agents.values()].filter((agent) => !launchers.has(agent));
}
