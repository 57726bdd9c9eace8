/** Who is calling, when the command line does not say. */
import { env } from "../env.ts";
import { UsageError } from "../errors.ts";
import type { AgentProcess } from "../hosts/agents.ts";
import { hosts } from "../hosts/hosts.ts";
import { hostNames } from "../hosts/profile.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { nameCharactersMax, sameName } from "../hub/names.ts";
import { formatIdentity } from "../process/identity.ts";
import { isTerminal } from "../runtime/stdio.ts";
import { agentsAbove, inheritedIds, myAgent, ownerKey, type SessionIds, sessionKey } from "./my-agent.ts";

const candidatesMax = 20;

/** The keys of the calling session, surest first. */
function callerKeys(agent: AgentProcess | undefined, ids: SessionIds): string[] {
  if (!agent) return [sessionKey(ids)].filter(Boolean);
  const id = ids[agent.host];
  const owner = formatIdentity(agent.identity);
  const byId = id ? [ownerKey(owner, id), sessionKey({ [agent.host]: id })] : [];
  return agent.role === "daemon" ? byId : [...byId, ownerKey(owner)];
}

/** A daemon hands the environment of its first session to all the others, and a sandbox hides whether there is one. */
function mayBeAnothers(agent: AgentProcess | undefined, ids: SessionIds): boolean {
  if (agent) return agent.role === "daemon";
  return hostNames.some((host) => ids[host] && hosts[host].hooks.daemonByDefault);
}

/** Whether `name` came down from an agent above the nearest one, whose mail a nested run must leave alone. */
async function isInherited(hub: Hub, agent: AgentProcess | undefined, name: string): Promise<boolean> {
  for (const { identity } of agent ? agentsAbove(agent) : []) {
    const held = await hub.identify([ownerKey(formatIdentity(identity))]);
    if (held && sameName(held, name)) return true;
  }
  return false;
}

export function userName(): string | undefined {
  let user = env("USER") ?? env("LOGNAME");
  try {
    user ??= process.getBuiltinModule("node:os").userInfo().username;
  } catch {
    // A container may run under an id that has no account.
  }
  // Bun answers "unknown" when the environment does not say.
  return user === "unknown" ? undefined : user?.replace(/[^\w.-]+/g, "-").slice(0, nameCharactersMax);
}

async function undecided(hub: Hub, why: string | undefined): Promise<UsageError> {
  const names = (await hub.who()).map(({ name }) => name);
  const known = names.length > 0 ? `. The names here: ${names.slice(0, candidatesMax).join(", ")}` : "";
  const message = `cannot tell who you are${why ? `: ${why}` : ""}`;
  return new UsageError(message, { hint: `add --as NAME${why ? "" : ", or set BELAY_AS"}${known}` });
}

export async function inferCaller(hub: Hub, variable: () => string | undefined): Promise<Actor> {
  const { agent, certain } = myAgent();
  const ids = inheritedIds();
  const keys = callerKeys(agent, ids);
  // Over HTTP the answer is always the token's name, which must not silently replace a script's BELAY_AS.
  const bound = keys.length === 0 && variable() ? undefined : await hub.identify(keys);
  if (bound) return { name: bound };
  const name = variable();
  if (name) {
    if (mayBeAnothers(agent, ids))
      throw await undecided(hub, "under a shared daemon, BELAY_AS may be another session's");
    if (await isInherited(hub, agent, name))
      throw await undecided(hub, "BELAY_AS names the agent that started this one");
    return { name };
  }
  // Gemini gives its commands a terminal and no id, and its program may have any name.
  const marked = hostNames.some((host) => env(hosts[host].process.commandVariable ?? ""));
  const alone = certain && !agent && !marked && sessionKey(ids) === "";
  const person = alone && [0, 1, 2].some(isTerminal) ? userName() : undefined;
  if (person) return { name: person, human: true };
  throw await undecided(hub, undefined);
}
