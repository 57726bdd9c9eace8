/** Stand-in hosts that know of Belay only what `belay setup` wrote in their settings. */
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import type { HostName } from "../../src/hosts/profile.ts";
import type { Json } from "../support/running.ts";
import { bodies, StandIn, type StandInOptions } from "../support/stand-in.ts";
import { waitFor } from "../support/wait.ts";
import type { Belay } from "./team.ts";

/** The hook lines that one run of setup installed for one host. A later run does not change them, as in a running host. */
export class Hooks {
  private constructor(
    readonly belay: Belay,
    readonly host: HostName,
    private readonly settings: string,
  ) {}

  static async setUp(belay: Belay, host: HostName, mode: "turn" | "live"): Promise<Hooks> {
    const [{ changes }] = await belay.json(["setup", host, "--mode", mode]);
    const files: string[] = changes.map(({ path }: Json) => path).filter((path: string) => !path.endsWith("bin/belay"));
    return new Hooks(belay, host, files.map((file) => readFileSync(file, "utf8")).join("\n"));
  }

  /** Undefined for an event that has no hook. */
  line(event: string): string | undefined {
    const find = (rest: string) => new RegExp(`/[^\\s"']+/bin/belay${rest}`).exec(this.settings)?.[0];
    // OpenCode's plugin holds only the program, and adds these words itself.
    return this.host === "opencode" ? `${find("")} hook opencode ${event}` : find(` hook ${this.host} ${event}\\b`);
  }

  agent(options: StandInOptions = {}): Agent {
    return new Agent(this, { ...options, env: { ...this.belay.env, ...options.env } });
  }
}

export class Agent extends StandIn {
  constructor(
    private readonly hooks: Hooks,
    options: StandInOptions,
  ) {
    super(hooks.belay.team, hooks.host, options);
  }

  override async hook(event: string, fields?: Json): Promise<Json> {
    const line = this.hooks.line(event);
    if (!line) return undefined;
    const env = this.host === "grok" ? `GROK_SESSION_ID=${this.id} ` : "";
    const { code, stdout, stderr } = await this.run(env + line, JSON.stringify(this.input(event, fields)));
    if (code !== 0 || stderr !== "") throw new Error(`${line} gave ${code}: ${stderr}`);
    return stdout === "" ? undefined : JSON.parse(stdout);
  }

  /** Has a turn with a tool call, and gives the mail that its hooks handed over. */
  async turn(prompt?: string): Promise<string[]> {
    return [await this.prompt(prompt), await this.toolEnd(), await this.fire("stop")].flatMap(bodies);
  }
}

/** A Claude with an inbox socket. `wakes` are the texts that came through it. */
export function wakeableClaude(hooks: Hooks) {
  const path = `${hooks.belay.team.root}/inbox.sock`;
  let received = "";
  const server = createServer((socket) =>
    socket.setEncoding("utf8").on("data", (text) => {
      received += text;
    }),
  ).listen(path);
  const wakes = (): string[] =>
    received
      .split("\n")
      .slice(0, -1)
      .flatMap((line) => JSON.parse(line).message?.content ?? []);
  return {
    agent: hooks.agent({ env: { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: "made-up" } }),
    wakes,
    wake: (index: number) => waitFor(`wake ${index}`, () => wakes()[index]),
    [Symbol.dispose]: () => void server.close(),
  };
}

/** All that the release can read in `activity.state`. It rejects a member or a change that has any other. */
export const releasedStates = [null, "working", "idle", "waiting", "limited", "stuck", "dead", "ended"];

/** Starts a Claude for each thing that can become of one, named after it. Gives the names. */
export async function agentsOfEveryFate(belay: Belay): Promise<string[]> {
  const hooks = await Hooks.setUp(belay, "claude", "turn");
  const fates: Record<string, (agent: Agent) => unknown> = {
    killed: (agent) => agent.kill(),
    failed: (agent) => agent.hook("StopFailure", { error: "authentication_failed" }),
    limited: (agent) => agent.hook("StopFailure", { error: "rate_limit" }),
    ended: (agent) => agent.fire("end"),
    idle: (agent) => agent.fire("stop"),
    working: () => {},
    waiting: (agent) => agent.fire("asking", { tool_name: "Bash", tool_input: { command: "make deploy" } }),
  };
  for (const [name, meet] of Object.entries(fates)) {
    const agent = hooks.agent({ env: { BELAY_AS: name } });
    await agent.fire("start");
    await agent.prompt();
    await meet(agent);
  }
  return Object.keys(fates);
}
