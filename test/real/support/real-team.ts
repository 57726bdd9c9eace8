import { setDefaultTimeout } from "bun:test";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { Team } from "../../support/team.ts";
import { Agent } from "./agent.ts";
import type { RealHost } from "./hosts.ts";
import { nodeProgram, programOf } from "./install.ts";
import { ModelMock } from "./model.ts";
import { offline } from "./offline.ts";

// Codex's sandbox may write anywhere in /tmp, so a HOME there would prove nothing about a grant.
process.env.TMPDIR = "/var/tmp";
setDefaultTimeout(300_000);

export interface LaunchOptions {
  /** In place of the flags in `offline.ts`. */
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

/** A team with real CLIs on its PATH, each set to talk to a model mock of its own. */
export class RealTeam extends Team {
  readonly #models = new Map<RealHost, ModelMock>();
  #sessions = 0;

  /** The hosts trust the project and `folders`, which are made beside it. */
  constructor(hosts: RealHost[], folders: string[] = []) {
    super();
    const others = folders.map((folder) => `${this.root}/${folder}`);
    for (const folder of [...others, `${this.root}/tmp`]) mkdirSync(folder, { recursive: true });
    symlinkSync(nodeProgram(), `${this.bin}/node`);
    Object.assign(this.env, { LANG: "C.UTF-8", SHELL: "/bin/bash", TMPDIR: `${this.root}/tmp` });
    for (const host of hosts) {
      const model = new ModelMock();
      this.#models.set(host, model);
      symlinkSync(programOf(host), `${this.bin}/${host}`);
      Object.assign(this.env, offline[host].configure(this, model.url, [this.project, ...others]));
    }
  }

  /** Has OpenCode, which otherwise asks nothing, ask about the commands that end in this word. */
  askingAbout(word: string): this {
    if (!this.#models.has("opencode")) return this;
    const file = `${this.home}/.config/opencode/opencode.json`;
    const permission = { external_directory: "allow", bash: { "*": "allow", [`*${word}`]: "ask" } };
    this.write(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), permission }));
    return this;
  }

  model(host: RealHost): ModelMock {
    const model = this.#models.get(host);
    if (!model) throw new Error(`this team has no ${host}`);
    return model;
  }

  /** Runs a command on the team's own tmux server, which `TMUX_TMPDIR` picks. */
  async tmux(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.spawn(["tmux", ...args]).done;
    if (code !== 0) throw new Error(`tmux ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  /** Starts a host in a new tmux session, without waiting for it. The pane outlives it, to show why it ended. */
  async open(host: RealHost, { args = offline[host].args, env = {}, cwd }: LaunchOptions = {}): Promise<Agent> {
    const pane = await this.tmux(
      ...["new-session", "-d", "-P", "-F", "#{pane_id}", "-s", `${host}-${++this.#sessions}`],
      ...["-x", "120", "-y", "40", "-c", cwd ?? this.project],
      ...["env", ...Object.entries(env).map((pair) => pair.join("=")), host, ...args],
      ...[";", "set-option", "-p", "remain-on-exit", "on"],
    );
    return this.agent(host, pane.trim());
  }

  /** Starts a host, and waits until it takes a prompt. */
  async launch(host: RealHost, options?: LaunchOptions): Promise<Agent> {
    return (await this.open(host, options)).ready();
  }

  /** Drives a host that something else started. */
  agent(host: RealHost, pane: string): Agent {
    return new Agent(this, host, pane);
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await super[Symbol.asyncDispose]();
    for (const model of this.#models.values()) model[Symbol.dispose]();
  }
}
