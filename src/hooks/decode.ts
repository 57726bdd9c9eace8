import { myAgent } from "../agents/my-agent.ts";
import { markerLead, ownPromptPrefix } from "../delivery/frame.ts";
import { env } from "../env.ts";
import { BelayError, UsageError } from "../errors.ts";
import { type AgentProcess, asAgentOf } from "../hosts/agents.ts";
import type { HookInput, HookProfile, Step } from "../hosts/hook-profile.ts";
import { hosts } from "../hosts/hosts.ts";
import { Host } from "../hosts/names.ts";
import { plainId } from "../hosts/process-profile.ts";
import type { HostName } from "../hosts/profile.ts";
import { isWatchdogPrompt } from "../pane/lines.ts";
import { ownServer } from "../pane/tmux/variable.ts";
import { storedIdentity } from "../process/identity.ts";
import { readProcess } from "../process/read.ts";
import { isShell } from "../process/shells.ts";
import type { Process } from "../process/source.ts";
import { quoted } from "../text/escape.ts";
import { parseTyped } from "../text/values.ts";

/** What hosts put between themselves and a hook, besides a shell. */
const prefix = /(^|\/)(env|timeout)$/;

/** One call of a hook. */
export interface Hook {
  host: HostName;
  profile: HookProfile;
  event: string;
  step: Step;
  input: HookInput;
  /** The session's id. */
  id: string | undefined;
  /** A person wrote its prompt, rather than a wake, a monitor or the watchdog. */
  personal: boolean;
  /** The stored identity of the process that ran it, and that process if Belay recognises it. */
  owner: string | null;
  runner: AgentProcess | undefined;
}

/** Whether it ends with the hook, where a session goes on: a shell, a launcher such as `npx`, or a subshell. */
function isGoBetween(found: Process, words: string, { relay }: HookProfile): boolean {
  const { argv, forked, ppid } = found;
  const line = argv.join(" ");
  if (isShell(found) || prefix.test(argv[0] ?? "") || line.endsWith(` hook ${words}`)) return true;
  if (relay?.test(line)) return true;
  return forked === true && readProcess(ppid)?.argv.join(" ") === line;
}

/** Whatever it is called, the program that has a pane's terminal and runs a host's hook is that host. */
function agentInPane(host: HostName, runner: Process | undefined): AgentProcess | undefined {
  return runner && ownServer() && runner.pgid === runner.foregroundPgid ? asAgentOf(host, runner) : undefined;
}

function isPersonal({ step, prompt = "", automatic }: HookInput): boolean {
  const own = prompt.trimStart().startsWith(ownPromptPrefix) || prompt.includes(markerLead);
  return step === "prompt" && !automatic && !own && !isWatchdogPrompt(prompt);
}

export function parseHost(typed: string): HostName {
  return parseTyped(Host, typed, "HOST");
}

/** Undefined if the call is none of Belay's business. */
export function decode(host: HostName, typed: string, json: unknown): Hook | undefined {
  const profile = hosts[host].hooks;
  const [event, installed] =
    Object.entries(profile.events).find(([name]) => name.toLowerCase() === typed.toLowerCase()) ?? [];
  if (!event || !installed) {
    const hint = `its events are ${Object.keys(profile.events).join(", ")}. To mend the hooks: belay setup ${host}`;
    throw new UsageError(`${host} has no event ${quoted(typed)}`, { hint });
  }
  profile.introduce?.(json);
  // An agent further up than the first real program only started the host.
  const { agent: named, runner } = myAgent({ through: (found) => isGoBetween(found, `${host} ${typed}`, profile) });
  if (named && named.host !== host) return undefined;
  const agent = named ?? agentInPane(host, runner);
  const input = profile.read(installed, json);
  const { sessionVariable, resumeId } = hosts[host].process;
  // A plugin loads before it knows of any session, and the variable that it sees is that of an agent above.
  const fallback = profile.wake?.byPlugin ? resumeId(agent?.args ?? []) : sessionVariable && env(sessionVariable);
  const id = input.session ?? fallback;
  if (id && !plainId(id)) throw new BelayError(`${quoted(id)} is not a session id`);
  const [owner, personal] = [runner ? storedIdentity(runner) : null, isPersonal(input)];
  return input.step && { host, profile, event, step: input.step, input, id, personal, owner, runner: agent };
}
