/** The processes of a run, and the record of what they said. */
import { closeSync, copyFileSync, mkdirSync, renameSync } from "node:fs";
import type { Subprocess } from "bun";
import type { Json } from "../support/running.ts";
import { orphaned } from "./check/errors.ts";
import { Disk } from "./disk.ts";
import { isServed, type Ledger, type Lifetime, type Machine, machineOf, type Sent, type Way } from "./ledger.ts";
import type { Options } from "./options.ts";
import { Pipe } from "./pipes.ts";
import { Addressees, bodyOf, type Part, parts } from "./plan.ts";
import { Stores } from "./stores.ts";

/** The network is the run's own, so no port is taken. */
export const port = 23529;

const retryMs = 100;

export interface Child {
  /** Its index in the ledger. */
  index: number;
  process: Subprocess<"pipe", number, "pipe">;
  output: Pipe;
  lifetime: Lifetime;
  /** A fault has killed it. */
  killed?: boolean;
  /** Gives its exit code and its standard error, once its output has ended too. */
  done: Promise<{ code: number; stderr: string }>;
}

/** A sender, a reader or a service: whatever process it has at the moment. */
export interface Actor {
  label: string;
  name: string;
  way: Way;
  child?: Child;
  /** The process that a watcher must end with. */
  owner?: Subprocess;
}

export class World {
  readonly ledger: Ledger = {
    ...{ processes: [], sent: [], printed: [], taskCalls: [], results: [], requests: [], nudges: [] },
    ...{ failures: [], hookFailures: [], faults: [], stores: [], holders: new Map() },
  };
  readonly part: Part;
  readonly addressees: Addressees;
  readonly disk: Disk;
  readonly stores: Stores;
  /** Those that are running, by pid. */
  readonly children = new Map<number, Child>();
  readonly tokens = new Map<string, string>();
  /** Each sender's messages, by their number. */
  readonly drafts = new Map<string, Sent[]>();
  /** When the last send began that is known to have synced each machine's store. */
  readonly synced: Record<Machine, number> = { desk: 0, laptop: 0 };
  readonly bin: string;
  readonly project: string;
  readonly state: string;
  readonly store: string;
  readonly socket: string;
  /** What each process last wrote to standard error, by its index. */
  readonly said = new Map<number, string>();
  accepted = 0;
  /** Roughly how many deliveries are owed. It only keeps the senders from running away. */
  unread = 0;
  /** A process of the released Belay may be running. */
  hasRelease: boolean;
  /** Once set, nothing is started again. */
  over = false;

  /** `folder` is in memory, and is everyone's home. Belay's state is on the disk. */
  constructor(
    readonly options: Options,
    readonly folder: string,
  ) {
    this.part = parts[options.part];
    this.addressees = new Addressees(this.part);
    this.disk = new Disk(`${folder}/disk`, options.messages);
    this.stores = new Stores(this.ledger, folder);
    this.bin = `${folder}/bin`;
    this.project = `${folder}/shop`;
    this.state = this.stateOf("desk");
    this.store = `${this.state}/mail/mail.db`;
    this.socket = `${folder}/hub.sock`;
    this.hasRelease = options.release !== undefined;
    for (const path of [this.bin, this.project]) mkdirSync(path);
    this.install(options.release ?? options.program);
  }

  stateOf(machine: Machine | "far"): string {
    return `${this.disk.folder}/${machine}`;
  }

  /** As `mv` does it, so that a running process keeps the old file. */
  install(program: string): void {
    copyFileSync(program, `${this.bin}/draft`);
    renameSync(`${this.bin}/draft`, `${this.bin}/belay`);
  }

  environment({ name, way }: Pick<Actor, "name" | "way">): Record<string, string | undefined> {
    const { folder } = this;
    const common = {
      ...{ HOME: folder, TMUX_TMPDIR: folder, PATH: `${this.bin}:${process.env.PATH}`, LANG: "C.UTF-8" },
      // A second restart waits for one interval. No agent here is ever stuck, however long a fault holds it up.
      ...{ PANE_CHECK_INTERVAL: "3s", STUCK_CYCLES: "100", PANE_WATCHDOG_LOG: `${folder}/pane.log` },
    };
    if (!isServed(way)) return { ...common, BELAY_HOME: this.stateOf(machineOf(way)) };
    const BELAY_URL = way === "TCP" ? `http://127.0.0.1:${port}` : `unix://${this.socket}`;
    return { ...common, BELAY_HOME: this.stateOf("far"), BELAY_URL, BELAY_TOKEN: this.tokens.get(name) };
  }

  /** Gives its index. */
  enter({ label, way }: Pick<Actor, "label" | "way">, agent?: Lifetime["agent"]): number {
    return (
      this.ledger.processes.push({ actor: label, way, from: performance.now(), until: Infinity, lines: [], agent }) - 1
    );
  }

  start(actor: Actor, args: string[], onLine: (line: string, index: number) => void): Child {
    const index = this.enter(actor);
    const lifetime = this.ledger.processes[index] as Lifetime;
    const output = new Pipe((line) => onLine(line, index));
    const process = Bun.spawn([`${this.bin}/belay`, ...args, "--as", actor.name], {
      env: this.environment(actor),
      cwd: this.project,
      stdio: ["pipe", output.writeEnd, "pipe"],
    });
    closeSync(output.writeEnd);
    const listen = async () => {
      for await (const chunk of process.stderr) this.said.set(index, (this.said.get(index) ?? "") + Buffer.from(chunk));
    };
    const done = Promise.all([process.exited, listen(), output.closed]).then(([code]) => {
      Object.assign(lifetime, { code, until: performance.now() });
      this.children.delete(process.pid);
      return { code, stderr: this.said.get(index) ?? "" };
    });
    actor.child = { index, process, output, lifetime, done };
    this.children.set(process.pid, actor.child);
    return actor.child;
  }

  /** Records a message that a reader took. */
  print(name: string, process: number, { id, from, to, body }: Record<"id" | "from" | "to" | "body", string>): void {
    const [, lane = "", sender, number] = /^((\w+)\S*) (\d+)/.exec(body) ?? [];
    const sent = this.drafts.get(lane)?.[Number(number)];
    const isIntact = sender === from && sent?.to === to && bodyOf(sent) === body;
    const message = isIntact ? sent : `from ${from} to ${to}: ${JSON.stringify(body.slice(0, 200))}`;
    const at = performance.now();
    const line = (this.ledger.processes[process] as Lifetime).lines.push(at) - 1;
    this.ledger.printed.push({ id, message, name, process, line, at });
    this.unread = Math.max(0, this.unread - 1);
  }

  fail(process: number, from: number, text: string): void {
    // The run ends its watchers by killing their owners.
    if (this.over && orphaned.test(text.trim())) return;
    this.ledger.failures.push({ process, from, until: performance.now(), text: text.trim() });
  }

  /** Waits for a process to end, records its failure if it failed, and gives whether it succeeded. */
  async finish(child: Child, since = child.lifetime.from, detail = () => ""): Promise<boolean> {
    const { code, stderr } = await child.done;
    if (code !== 0 && !(child.killed && code === 137))
      this.fail(child.index, since, `exit ${code}: ${stderr}${detail()}`);
    return code === 0;
  }

  /** Runs one of the operator's commands, and gives its JSON lines if it succeeded. A failure is judged like anyone's. */
  async ask(args: string[], { name = "host", way = "local" }: Partial<Actor> = {}): Promise<Json[] | undefined> {
    const lines: string[] = [];
    const label = `belay ${args.slice(0, 2).join(" ")}`;
    const child = this.start({ label, name, way }, [...args, "--json"], (line) => lines.push(line));
    child.process.stdin.end();
    const succeeded = await this.finish(child, undefined, () => lines.join("\n"));
    return succeeded ? lines.map((line) => JSON.parse(line)) : undefined;
  }

  /** Asks until it succeeds, since other faults go on meanwhile. */
  async insist(args: string[], who?: Partial<Actor>): Promise<Json[]> {
    for (; !this.over; await Bun.sleep(retryMs)) {
      const lines = await this.ask(args, who);
      if (lines) return lines;
    }
    return [];
  }

  /** Starts a service again whenever it ends. */
  async keep(service: Actor, args: string[]): Promise<void> {
    for (; !this.over; await Bun.sleep(retryMs)) await this.finish(this.start(service, args, () => {}));
  }
}

/** Looks until `holds` does, or the time is up. Gives whether it did. */
export async function until(holds: () => unknown, timeoutMs: number, everyMs = 2): Promise<boolean> {
  for (const end = performance.now() + timeoutMs; !(await holds()); await Bun.sleep(everyMs)) {
    if (performance.now() > end) return false;
  }
  return true;
}
