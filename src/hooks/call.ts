import { env } from "../env.ts";
import { BelayError, UsageError } from "../errors.ts";
import type { HookInput, HookProfile, Step } from "../hosts/hook-profile.ts";
import { hosts } from "../hosts/hosts.ts";
import { Host } from "../hosts/names.ts";
import { plainId } from "../hosts/process-profile.ts";
import type { HostName } from "../hosts/profile.ts";
import { quoted } from "../text/escape.ts";
import { parseTyped } from "../text/values.ts";
import { findRunner, type Runner } from "./owner.ts";

/** One call of a hook. */
export interface Call extends Runner {
  host: HostName;
  profile: HookProfile;
  event: string;
  step: Step;
  input: HookInput;
  /** The session's id. */
  id: string | undefined;
}

export function parseHost(typed: string): HostName {
  return parseTyped(Host, typed, "HOST");
}

/** Undefined if the call is none of Belay's business. */
export function readCall(host: HostName, typed: string, json: unknown): Call | undefined {
  const profile = hosts[host].hooks;
  const [event, installed] =
    Object.entries(profile.events).find(([name]) => name.toLowerCase() === typed.toLowerCase()) ?? [];
  if (!event || !installed) {
    const hint = `its events are ${Object.keys(profile.events).join(", ")}. To mend the hooks: belay setup ${host}`;
    throw new UsageError(`${host} has no event ${quoted(typed)}`, { hint });
  }
  const { agent, owner } = findRunner([host, typed]);
  // Grok runs Claude's hooks as well as its own.
  if (agent ? agent.host !== host : profile.borrowed?.(json)) return undefined;
  const input = profile.read(installed, json);
  const { sessionVariable, resumeId } = hosts[host].process;
  // A plugin loads before it knows of any session, and the variable that it sees is that of an agent above.
  const fallback = profile.wake?.byPlugin ? resumeId(agent?.args ?? []) : sessionVariable && env(sessionVariable);
  const id = input.session ?? fallback;
  if (id && !plainId(id)) throw new BelayError(`${quoted(id)} is not a session id`);
  return input.step && { host, profile, event, step: input.step, input, id, agent, owner };
}
