/** Whose watcher is this? */

import * as v from "valibot";
import { myAgent } from "../../agents/my-agent.ts";
import { env } from "../../env.ts";
import { RefusedError } from "../../errors.ts";
import { type AgentProcess, asAgent } from "../../hosts/agents.ts";
import { hosts } from "../../hosts/hosts.ts";
import { type HostName, hostNames } from "../../hosts/profile.ts";
import { type Identity, identify, isUnseen, isVacant, liveness, unseenIdentity } from "../../process/identity.ts";
import { invocation, matchArgv } from "../../process/match.ts";
import { isPid, readProcess, readStatus, system } from "../../process/read.ts";
import { native } from "../../runtime/libc.ts";

const getsid = native("getsid", ["i32"]);

export type OwnerChoice = number | Identity | "none";

export const OwnerFlag = v.pipe(
  v.string(),
  v.trim(),
  v.toLowerCase(),
  v.check((text) => text === "none" || (/^\d+$/.test(text) && isPid(Number(text))), "expected a pid, or none"),
  v.transform((text): OwnerChoice => (text === "none" ? text : Number(text))),
);

export interface Owner {
  /** `sandbox`: the agent is out of sight, so a process of the sandbox stands in for it. */
  kind: "process" | "sandbox" | "service";
  identity?: Identity;
  host?: HostName;
  /** The words after the owner's program. */
  args: string[];
}

/** A hidden owner has no start time to compare, but the kernel still says when its pid falls vacant. */
export function hasDied(owner: Identity): boolean {
  return isUnseen(owner) ? isVacant(owner.pid) : liveness(owner) === "dead";
}

/** Gives a way to ask whether the agent above this command has died. A command outlives an agent that is killed. */
export function followMyAgent(): () => boolean {
  const { agent } = myAgent();
  return () => agent !== undefined && hasDied(agent.identity);
}

function fromAgent({ identity, host, args }: AgentProcess): Owner {
  return { kind: "process", identity, host, args };
}

function named(choice: number | Identity, host: HostName | undefined): Owner {
  const pid = typeof choice === "number" ? choice : choice.pid;
  const identity = typeof choice === "number" ? (identify(pid) ?? unseenIdentity(pid)) : choice;
  if (hasDied(identity) || readStatus(pid)?.state === "zombie") {
    const where = system.sandboxed() ? " in this sandbox, which may have pids of its own" : "";
    throw new RefusedError(`the owner, pid ${pid}, is not running${where}`, {
      hint: "give --owner the pid of a live agent, or leave it out to bind to the agent above",
    });
  }
  const found = readProcess(pid);
  const call = invocation(found);
  const args = call.matched ? call.args : [];
  return { kind: "process", identity, host: host ?? (found && asAgent(found)?.host), args };
}

/**
 * A child starts in its parent's session or leads its own, so a process that does neither has lost its parent. One that
 * leads its own under init cannot be told from one that has, and init would keep it for ever.
 */
function isAdopted(parent: number): boolean {
  const session = getsid(0);
  const parents = getsid(parent);
  // A desktop's own systemd adopts its user's orphans, in place of the first process.
  const isInit = parent === 1 || matchArgv(readProcess(parent), { program: "systemd" }).matched;
  return parents >= 0 && session !== parents && (isInit || session !== process.pid);
}

/** The one host whose session variable was passed down. Grok passes its own empty, which still tells the host. */
function hostByVariable(): HostName | undefined {
  const named = hostNames.filter((name) => (hosts[name].process.sessionVariable ?? "") in process.env);
  return named.length === 1 ? named[0] : undefined;
}

function sandbox(host: HostName | undefined): Owner {
  const keeper = system.sandboxKeeper();
  return { kind: "sandbox", identity: identify(keeper) ?? unseenIdentity(keeper), host, args: [] };
}

export async function findOwner(request: { owner?: OwnerChoice; host?: HostName; project: string }): Promise<Owner> {
  const { owner, host, project } = request;
  if (owner === "none") return { kind: "service", host, args: [] };
  if (owner !== undefined) return named(owner, host);
  const { agent } = myAgent({ host });
  if (agent) return fromAgent(agent);
  const parent = readStatus(process.pid)?.ppid ?? process.ppid;
  if (system.sandboxed()) {
    const hinted = hostByVariable();
    const outside = host ?? (hinted && env(hosts[hinted].process.sessionVariable ?? "") ? hinted : undefined);
    return outside || parent === 0 ? sandbox(outside) : named(parent, undefined);
  }
  // In a container, a first process or one that was put there from outside has no parent but the container.
  if (!host && parent === 0) return named(1, undefined);
  if (!host && !isAdopted(parent)) return named(parent, undefined);
  const wanted = host ?? hostByVariable();
  if (wanted) return fromAgent((await import("./scan.ts")).scanForOwner(wanted, project));
  throw new RefusedError("this watcher has no agent above it, and no parent but the system", {
    hint: "use --owner none for a service, or name its owner with --host HOST or --owner PID",
  });
}
