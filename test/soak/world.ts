/** The processes of a run, and the record of what they said. */
import { closeSync } from "node:fs";
import type { Subprocess } from "bun";
import { orphaned } from "./check/errors.ts";
import type { Ledger, Lifetime } from "./ledger.ts";
import { Pipe } from "./pipes.ts";
import { Stores } from "./stores.ts";

export interface Child {
  /** Its index in the ledger. */
  index: number;
  process: Subprocess<"pipe", number, "pipe">;
  output: Pipe;
  lifetime: Lifetime;
  /** Gives its exit code and its standard error, once its output has ended too. */
  done: Promise<{ code: number; stderr: string }>;
}

/** A sender, a reader or the server: whatever process it has at the moment. */
export interface Actor {
  label: string;
  name: string;
  remote: boolean;
  child?: Child;
  /** The process that a watcher must end with. */
  owner?: Subprocess;
}

export class World {
  readonly ledger: Ledger = {
    processes: [],
    sent: [],
    printed: [],
    taskCalls: [],
    results: [],
    failures: [],
    faults: [],
    stores: [],
  };
  readonly stores = new Stores(this.ledger);
  /** Those that are running, by pid. */
  readonly children = new Map<number, Child>();
  readonly tokens = new Map<string, string>();
  readonly state: string;
  readonly store: string;
  readonly socket: string;
  accepted = 0;
  /** Once set, nothing is started again. */
  over = false;

  /** `folder` is the small disk. */
  constructor(
    readonly program: string,
    readonly folder: string,
  ) {
    this.state = `${folder}/state`;
    this.store = `${this.state}/mail/mail.db`;
    this.socket = `${folder}/hub.sock`;
  }

  #environment({ name, remote }: Pick<Actor, "name" | "remote">): Record<string, string | undefined> {
    const near = { HOME: this.folder, BELAY_HOME: this.state };
    const far = { BELAY_HOME: `${this.folder}/far`, BELAY_URL: `unix://${this.socket}` };
    return remote ? { ...near, ...far, BELAY_TOKEN: this.tokens.get(name) } : near;
  }

  /** Runs a command that is no part of the traffic, and must succeed. Gives its JSON lines. */
  async ask(...args: string[]) {
    const env = this.#environment({ name: "", remote: false });
    const child = Bun.spawn([this.program, ...args, "--json"], { env, cwd: this.folder, stderr: "pipe" });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (code !== 0) throw new Error(`belay ${args.join(" ")} gave ${code}: ${stderr}`);
    return stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }

  start(actor: Actor, args: string[], onLine: (line: string, index: number) => void): Child {
    const lifetime: Lifetime = { actor: actor.label, remote: actor.remote, from: performance.now(), until: Infinity };
    const index = this.ledger.processes.push(lifetime) - 1;
    const output = new Pipe((line) => onLine(line, index));
    const process = Bun.spawn([this.program, ...args, "--as", actor.name], {
      env: this.#environment(actor),
      cwd: this.folder,
      stdio: ["pipe", output.writeEnd, "pipe"],
    });
    closeSync(output.writeEnd);
    const done = Promise.all([process.exited, process.stderr.text(), output.closed]).then(([code, stderr]) => {
      Object.assign(lifetime, { code, until: performance.now() });
      this.children.delete(process.pid);
      return { code, stderr };
    });
    actor.child = { index, process, output, lifetime, done };
    this.children.set(process.pid, actor.child);
    return actor.child;
  }

  fail({ index }: Child, from: number, text: string): void {
    // The run ends its watchers by killing their owners.
    if (this.over && orphaned.test(text.trim())) return;
    this.ledger.failures.push({ process: index, from, until: performance.now(), text: text.trim() });
  }

  /** Waits for a process to end, records its failure if it failed, and gives whether it succeeded. */
  async finish(child: Child, since = child.lifetime.from): Promise<boolean> {
    const { code, stderr } = await child.done;
    const killed = this.ledger.faults.some(({ kind, process }) => process === child.index && kind.startsWith("kill"));
    if (code !== 0 && !(killed && code === 137)) this.fail(child, since, `exit ${code}: ${stderr}`);
    return code === 0;
  }
}

/** Looks until `holds` does, or the time is up. Gives whether it did. */
export async function until(holds: () => unknown, timeoutMs: number, everyMs = 2): Promise<boolean> {
  for (const end = performance.now() + timeoutMs; !(await holds()); await Bun.sleep(everyMs)) {
    if (performance.now() > end) return false;
  }
  return true;
}
