/** The kinds of agent that the watchdog knows, and what it may do to each. */

import type { PaneAgent } from "../../config/pane.ts";
import { type AgentProcess, asAgent, asAgentOf } from "../../hosts/agents.ts";
import { hosts } from "../../hosts/hosts.ts";
import { type HostName, hostNames } from "../../hosts/profile.ts";
import type { Reading, ScreenProfile } from "../../hosts/screen-profile.ts";
import { storedIdentity } from "../../process/identity.ts";
import { baseName, invocation, matchInvocation } from "../../process/match.ts";
import type { Process } from "../../process/source.ts";
import { readPlain, usualPrompt } from "../screen/plain.ts";

export interface Kind {
  label: string;
  host?: HostName;
  profile?: ScreenProfile;
  read(lines: string[]): Reading;
  /** It takes no prompts. */
  promptless?: boolean;
  /** The whole command that brings its conversation back. */
  resume?: string[];
  /** Why one started with these arguments is only reported. */
  refusal(args: readonly string[]): string | undefined;
}

const loop = /^(claude|gemini)-loop(\.\w+)?$/;
const otherAgent = /^(timmy|kimi)(\.\w+|-cli)?$|agent/i;
const serviceAgent =
  /^(ssh|gpg|pkttyagent|polkit|zabbix|datadog|qemu|spice|newrelic|elastic|amazon|google)|secret-?agent/i;

/** A check asks about each screen more than once. */
const readings = new WeakMap<string[], { host: HostName; reading: Reading }>();

function readOnce(host: HostName, lines: string[]): Reading {
  const known = readings.get(lines);
  const reading = known?.host === host ? known.reading : hosts[host].screen.read(lines);
  readings.set(lines, { host, reading });
  return reading;
}

function hostKind(host: HostName): Kind {
  const profile = hosts[host].screen;
  const refusal = (args: readonly string[]) =>
    hosts[host].process.headless(args) ? "it is a one-off run with no prompt" : profile.untouchable?.(args);
  return { label: host, host, profile, read: (lines) => readOnce(host, lines), refusal };
}

function configuredKind({ program, idle, resume }: PaneAgent): Kind {
  const read = (lines: string[]): Reading => {
    if (idle || loop.test(baseName(program))) return readPlain(lines, idle);
    // The config may just have left its prompt out: no reason to kill it there, and no licence to type.
    return readPlain(lines, usualPrompt).state === "idle" ? { state: "idle" } : readPlain(lines);
  };
  return { label: program, read, promptless: !idle, resume, refusal: () => undefined };
}

function reportedKind(label: string): Kind {
  const name = JSON.stringify(label);
  const lines = `[[pane.agents]] program = ${name} idle = "^> $" resume = [${name}]`;
  const refusal = () => `to allow that, add to the config, a line each: ${lines}`;
  return { label, read: (screen) => readPlain(screen, usualPrompt), refusal };
}

/** A process that is a host's, whatever its name: its hooks have said so, or it was started as one, which is `guessed`. */
export type Known = [identity: string, { host: HostName; guessed?: boolean }];

const occupying = ({ host, args, process }: AgentProcess, guessed: boolean) => ({
  label: host,
  args,
  guessed,
  process,
});

export class Kinds {
  constructor(
    readonly configured: PaneAgent[] = [],
    readonly known = new Map<Known[0], Known[1]>(),
  ) {}

  knowing(more: Known[]): Kinds {
    return new Kinds(this.configured, new Map([...this.known, ...more]));
  }

  /** Any label has a kind: one that has left the config is only reported. */
  named(label: string): Kind {
    const host = hostNames.find((name) => name === label);
    if (host) return hostKind(host);
    const entry = this.configured.find(({ program }) => program === label);
    if (entry) return configuredKind(entry);
    return loop.test(label) ? configuredKind({ program: label }) : reportedKind(label);
  }

  /** The agent that this process is. `guessed`: nothing proves it. */
  of(process: Process): { label: string; args: string[]; guessed: boolean; process?: Process } | undefined {
    const found = invocation(process);
    if (!found.matched || process.state === "zombie") return undefined;
    const agent = asAgent(process);
    if (agent) return agent.role === "session" ? occupying(agent, false) : undefined;
    const name = baseName(found.program);
    const entry = this.configured.find(({ program }) => matchInvocation(found, { program }).matched);
    if (entry || loop.test(name)) return { label: entry?.program ?? name, args: found.args, guessed: false };
    const known = this.known.get(storedIdentity(process));
    const unnamed = known && asAgentOf(known.host, process);
    if (unnamed) return occupying(unnamed, known.guessed === true);
    const guessed = otherAgent.test(name) && !serviceAgent.test(name);
    return guessed ? { label: name, args: found.args, guessed } : undefined;
  }
}
