/** Finds agents among processes. */
import { findProgram } from "../process/find-program.ts";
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

/** Nix keeps the program behind a wrapper as `.NAME-wrapped` or `NAME-unwrapped`. */
const nixName = /(?<=^|\/)(?:\.([^/]+)-wrapped_*|([^/]+)-unwrapped)$/;

function runningAs(host: HostName, shown: Process, shownArgs: string[]): AgentProcess | undefined {
  let [process, args] = [shown, shownArgs];
  const { commandLine } = hosts[host].process;
  if (commandLine) {
    process = { ...shown, argv: commandLine(shown) ?? [] };
    const told = invocation(process);
    if (!told.matched) return undefined;
    args = told.args;
  }
  const role = hosts[host].process.role(args);
  // A subshell has its agent's command line, and outlives it.
  if (role === "tool" || process.state === "zombie" || (process.forked && role === "session")) return undefined;
  return { host, role, process, identity: identityOf(process), args };
}

/** The agent that this process is, if its program's name says so. */
export function asAgent(process: Process): AgentProcess | undefined {
  const found = invocation(process);
  if (!found.matched) return undefined;
  const plain = { ...found, program: found.program.replace(nixName, "$1$2") };
  const host = hostNames.find((name) => matchInvocation(plain, hosts[name].process).matched);
  return host && runningAs(host, process, found.args);
}

/** The agent that this process is, given that it is this host's, whatever its program is called. */
export function asAgentOf(host: HostName, process: Process): AgentProcess | undefined {
  const found = invocation(process);
  if (!found.matched) return undefined;
  // A loader or an emulator has the program as its first argument.
  const [first = "", ...rest] = found.args;
  return runningAs(host, process, first.startsWith("/") && findProgram(first, undefined, "/") ? rest : found.args);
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
