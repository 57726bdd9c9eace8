/** Agents in tmux, as their person sees them: through commands, and by what their transcripts show. */
import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, writeFileSync } from "node:fs";
import { orUndefined } from "../../src/errors.ts";
import { isRunning, type Json } from "../support/running.ts";
import type { FaultKind, Lifetime, Request } from "./ledger.ts";
import { commandOf, descendants } from "./processes.ts";
import { printText } from "./readers.ts";
import type { Sender } from "./senders.ts";
import type { Note } from "./stand-in.ts";
import { until, type World } from "./world.ts";

const lookMs = 20;

/** Several times what it takes Belay to start again whatever has died. */
const returnMsMax = 60_000;

interface Run {
  name: string;
  conversation: string;
  pid: number;
  /** In the ledger. */
  index: number;
}

export class Agents {
  /** How many messages came by each way in. */
  readonly ways = { hook: 0, wake: 0, keys: 0 };
  readonly #offsets = new Map<string, number>();
  /** The last run that wrote to each transcript. */
  readonly #runs = new Map<string, Run>();
  readonly #living = new Set<Run>();
  readonly #transcripts: string;
  #answers = 0;

  constructor(private readonly world: World) {
    this.#transcripts = `${world.folder}/.claude/projects/${world.project.replace(/[^a-zA-Z\d]/g, "-")}`;
    const script = `#!${process.execPath}\nawait import(${JSON.stringify(`${import.meta.dir}/stand-in.ts`)});\n`;
    writeFileSync(`${world.bin}/claude`, script, { mode: 0o755 });
    setInterval(() => this.#look(), lookMs);
  }

  /** The whole lines that a file has gained. A kill or a power cut may have spoiled one, or taken some back. */
  #news(file: string): Json[] {
    if (!existsSync(file)) return [];
    const fd = openSync(file, "r");
    const { size } = fstatSync(fd);
    const offset = Math.min(size, this.#offsets.get(file) ?? 0);
    const bytes = Buffer.alloc(size - offset);
    readSync(fd, bytes, 0, bytes.length, offset);
    closeSync(fd);
    const end = bytes.lastIndexOf("\n") + 1;
    this.#offsets.set(file, offset + end);
    const lines = bytes.toString("utf8", 0, end).split("\n");
    return lines.filter(Boolean).flatMap((line) => orUndefined(() => JSON.parse(line)) ?? []);
  }

  #look(): void {
    const { ledger, state } = this.world;
    const dead = [...this.#living].filter(({ pid }) => !isRunning(pid));
    for (const file of existsSync(this.#transcripts) ? readdirSync(this.#transcripts) : []) {
      for (const { soak } of this.#news(`${this.#transcripts}/${file}`)) this.#take(file, soak);
    }
    for (const run of dead) {
      (ledger.processes[run.index] as Lifetime).until = performance.now();
      this.#living.delete(run);
    }
    for (const { at, event, message } of this.#news(`${state}/hooks.log`)) {
      const until = Date.parse(at) - performance.timeOrigin;
      ledger.hookFailures.push({
        from: until - (event === "watch" ? 20_000 : 5000),
        until,
        text: `${event}: ${message}`,
      });
    }
  }

  #take(file: string, note: Note): void {
    const { world } = this;
    const now = performance.now();
    if (note.event === "start") {
      const { name, conversation, pid } = note;
      const index = world.enter({ label: `${name} (agent ${pid})`, way: "local" }, { name, conversation });
      this.#runs.set(file, { name, conversation, pid, index });
      this.#living.add(this.#runs.get(file) as Run);
    }
    const { name, index: process } = this.#runs.get(file) as Run;
    if (note.event === "failure") world.fail(process, now, note.text);
    if (note.event === "read") {
      const before = world.ledger.printed.length;
      printText(world, name, process, note.text);
      this.ways[note.via] += note.via === "keys" ? 1 : world.ledger.printed.length - before;
    }
    if (note.event === "ask") {
      const request = { command: note.command, process, from: now, until: Infinity, given: [] };
      world.ledger.requests.push(request);
      void this.#answer(request);
    }
    if (note.event === "answer") {
      const request = world.ledger.requests.findLast(({ command }) => command === note.command);
      Object.assign(request as Request, { until: now, got: { allow: "approve", deny: "deny" }[note.behavior ?? ""] });
    }
  }

  /** Denies and approves in turn, for as long as the request is open. */
  async #answer(request: Request): Promise<void> {
    const { world } = this;
    const agent = world.ledger.processes[request.process] as Lifetime;
    const isOpen = () => request.until === Infinity && agent.until === Infinity && !world.over;
    while (await Bun.sleep(200).then(isOpen)) {
      const need = (await world.ask(["needs"]))?.find((it) => it.answerable && it.detail?.includes(request.command));
      if (!need) continue;
      const choice = request.given[0]?.choice ?? (this.#answers++ % 2 ? "approve" : "deny");
      const given: Request["given"][number] = { choice, error: "it never ended" };
      request.given.push(given);
      const person = { label: `belay ${choice}`, name: "host", way: "local" } as const;
      const { code, stderr } = await world.start(person, [choice, need.id], () => {}).done;
      given.error = code === 0 ? undefined : `exit ${code}: ${stderr.trim()}`;
    }
    request.until = Math.min(request.until, agent.until);
  }

  async start(): Promise<void> {
    const { world } = this;
    await world.insist(["setup", "claude", "--mode", "live"]);
    await Promise.all(world.part.agents.map((name) => world.insist(["pane", "start", name, "--host", "claude"])));
  }

  /** What a person does once the machine is back. */
  async up(): Promise<void> {
    await this.world.insist(["up"]);
    this.#look();
  }

  /** Waits until no restart is under way. */
  async settled(): Promise<void> {
    const isSettled = async () =>
      (await this.world.insist(["pane", "--status"])).every(({ status }) => status !== "RESTARTING");
    await until(isSettled, returnMsMax, 300);
  }

  /** Waits for the process that such a fault hits, other than `killed`. */
  async find(kind: FaultKind, pick: number, killed?: number) {
    const { agents } = this.world.part;
    const look = () => {
      const agent = [...this.#living].findLast(({ name }) => name === agents[pick % agents.length]);
      const ending = kind === "kill supervisor" ? " supervise" : ` watch ${agent?.conversation}`;
      const pid = kind === "kill agent" ? agent?.pid : descendants().find((it) => commandOf(it).endsWith(ending));
      return pid && pid !== killed ? { pid, agent: kind === "kill supervisor" ? undefined : agent } : undefined;
    };
    if (kind === "kill agent" && !killed) await this.settled();
    await until(look, returnMsMax, 50);
    return look();
  }

  /** Once the traffic is over and they are idle, sends each one more message, which nothing but a wake can deliver. */
  async nudge(sender: Sender): Promise<void> {
    const { world } = this;
    const rest = () => world.ask(["wait", ...world.part.agents, "--timeout", `${returnMsMax}ms`]);
    await rest();
    const messages = [];
    for (const name of world.part.agents) messages.push(await sender.send(name));
    await rest();
    this.#look();
    world.ledger.nudges.push(...messages.map((message) => ({ message, until: performance.now() })));
  }
}
