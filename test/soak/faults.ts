/** Injects faults. Only one that hit something is logged, since the log is what excuses a repeat. */
import type { Agents } from "./agents.ts";
import { type Fault, type FaultKind, isAmong, outages, replacements } from "./ledger.ts";
import type { Link } from "./link.ts";
import { lockHolder } from "./lock-holder.ts";
import { moveAside, restore } from "./operator.ts";
import type { PlannedFault } from "./plan.ts";
import { killDescendants, readOf, signal } from "./processes.ts";
import { type Actor, type Child, until, type World } from "./world.ts";

/** How long a fault waits for its moment: a line in the pipe, or a write that fails. */
const momentMsMax = 3000;

/** How long it waits for one target's next command, and for any target at all. */
const startMsMax = 400;
const targetMsMax = 60_000;

export interface Cast {
  senders: Actor[];
  readers: Actor[];
  server: Actor;
  team?: { agents: Agents; link: Link };
}

const isAlive = (child?: Child) => child?.process.exitCode === null && child.process.signalCode === null;

const isStopped = ({ process }: Child) => readOf(process.pid, "stat").includes(") T ");

/** What a fault needs to itself, unless that is only its target. A person mends one such thing at a time. */
function needsOf(kind: FaultKind): string[] | undefined {
  if (isAmong(outages, kind) || kind === "upgrade") return ["the store", "the disk", "the agents"];
  if (isAmong(replacements, kind)) return ["the store"];
  if (kind === "fill disk") return ["the disk", "the agents"];
  return ["kill agent", "kill live watcher", "kill supervisor"].includes(kind) ? ["the agents"] : undefined;
}

export class Injector {
  /** A second fault of one kind on one target waits for the first, which would otherwise end it early. */
  readonly #queues = new Map<string, Promise<void>>();
  /** How many faults keep each process stopped. */
  readonly #stops = new Map<Child, number>();

  constructor(
    private readonly world: World,
    private readonly cast: Cast,
  ) {}

  #targets(kind: FaultKind): Actor[] {
    const { senders, readers, server, team } = this.cast;
    if (kind === "kill link" && team) return team.link.ends;
    if (kind === "kill watcher's owner") return readers.filter(({ owner }) => owner);
    return kind.includes("sender") ? senders : kind.includes("reader") ? readers : [server];
  }

  #log(kind: FaultKind, child?: { index: number }): Fault {
    const from = performance.now();
    const fault = { kind, process: child?.index, from, until: from };
    this.world.ledger.faults.push(fault);
    return fault;
  }

  /** A store has some room in its log, so the disk stays full until a command has met that. */
  async #fill({ kind, lastsMs }: PlannedFault): Promise<void> {
    const { failures } = this.world.ledger;
    const fault = this.#log(kind);
    fault.until = Infinity;
    const met = () => failures.some(({ until, text }) => until > fault.from && text.includes("is full"));
    const keepFull = (enough: () => boolean) => () => {
      this.world.disk.fill();
      return enough();
    };
    await until(keepFull(met), momentMsMax, 10);
    await until(
      keepFull(() => false),
      lastsMs,
      10,
    );
    this.world.disk.free();
    fault.until = performance.now();
  }

  #stop(child: Child): Disposable {
    const count = (change: number) => this.#stops.set(child, (this.#stops.get(child) ?? 0) + change).get(child);
    count(1);
    child.process.kill("SIGSTOP");
    return { [Symbol.dispose]: () => void (count(-1) === 0 && child.process.kill("SIGCONT")) };
  }

  /** Gives whether it hit. The lock is held only for moments, so most holders have let go before they stop. */
  async #stopLockHolder({ kind, lastsMs }: PlannedFault): Promise<boolean> {
    const { children, store } = this.world;
    const child = children.get(lockHolder(store) ?? 0);
    if (!child || this.#stops.get(child)) return false;
    using _stopped = this.#stop(child);
    await until(() => isStopped(child) || !isAlive(child), startMsMax, 0);
    if (!isStopped(child) || lockHolder(store) !== child.process.pid) return false;
    const fault = this.#log(kind, child);
    await Bun.sleep(lastsMs);
    fault.until = performance.now();
    return true;
  }

  async #replaceStore({ kind, pick, lastsMs }: PlannedFault): Promise<void> {
    const fault = this.#log(kind);
    fault.until = Infinity;
    await (kind === "restore store" ? restore(this.world, lastsMs) : moveAside(this.world, pick % 2 === 0));
    fault.until = performance.now();
    this.world.unread = 0;
  }

  /** Nothing else runs from the first signal until the disk is back. The NATS server is another machine's. */
  async #endEverything({ kind }: PlannedFault): Promise<void> {
    const { world, cast } = this;
    await cast.team?.agents.settled();
    const fault = this.#log(kind);
    for (const child of world.children.values()) child.killed = true;
    killDescendants(cast.team?.link.nats?.pid);
    if (kind === "cut power") {
      fault.synced = { ...world.synced };
      world.disk.cutPower();
    }
    fault.until = performance.now();
    world.hasRelease &&= !world.ledger.faults.some((earlier) => earlier.kind === "upgrade");
    world.unread = 0;
    await cast.team?.agents.up();
  }

  /** Whatever is running goes on as it is. The token is for the first command that migrates the private store. */
  async #upgrade({ kind }: PlannedFault): Promise<void> {
    const { world } = this;
    const fault = this.#log(kind);
    world.install(world.options.program);
    await world.insist(["hub", "token", "ana"]);
    if (this.cast.team) await world.insist(["setup", "claude"]);
    fault.until = performance.now();
  }

  /** An agent, its live watcher and the supervisor are started again by Belay, and the next fault waits for that. */
  async #killInTeam({ kind, pick }: PlannedFault, agents: Agents): Promise<void> {
    const target = await agents.find(kind, pick);
    if (!target) return;
    this.#log(kind, target.agent);
    signal(target.pid, "SIGKILL");
    await agents.find(kind, pick, target.pid);
  }

  /** Stops reading, so that what comes next hits a reader with a line under way. */
  async #catchWriting({ output }: Child): Promise<void> {
    output.held = true;
    await until(() => output.hasUnread || !output.isOpen, momentMsMax);
    output.held = false;
  }

  /** Gives whether it hit. */
  async #hit({ kind, pick, lastsMs }: PlannedFault, actor: Actor): Promise<boolean> {
    if (!(await until(() => isAlive(actor.child), startMsMax))) return false;
    const child = actor.child as Child;
    // The targets are few, so the rest of `pick` is free to choose the moment.
    if (kind === "close reader's pipe" || (kind.includes("reader") && pick & 256)) await this.#catchWriting(child);
    else await Bun.sleep(pick >> 12);
    if (!isAlive(child) || !child.output.isOpen) return false;
    const fault = this.#log(kind, child);
    if (kind === "kill watcher's owner") actor.owner?.kill("SIGKILL");
    else if (kind.startsWith("close")) child.output.close();
    else if (kind.startsWith("kill")) {
      child.killed = true;
      child.process.kill("SIGKILL");
    } else {
      using _stopped = this.#stop(child);
      await Bun.sleep(lastsMs);
    }
    fault.until = performance.now();
    return true;
  }

  /** A fault whose target has no process, or one that ends too soon, moves on to the next. */
  async #inject(planned: PlannedFault, targets: Actor[]): Promise<void> {
    if (planned.kind === "fill disk") return this.#fill(planned);
    if (planned.kind === "upgrade") return this.#upgrade(planned);
    if (isAmong(replacements, planned.kind)) return this.#replaceStore(planned);
    if (isAmong(outages, planned.kind)) return this.#endEverything(planned);
    const { team } = this.cast;
    if (team && needsOf(planned.kind)) return this.#killInTeam(planned, team.agents);
    if (team && planned.kind === "kill NATS") {
      this.#log(planned.kind);
      return team.link.restartNats(planned.lastsMs);
    }
    let turn = planned.pick;
    const hit = () =>
      planned.kind === "stop lock holder"
        ? this.#stopLockHolder(planned)
        : this.#hit(planned, targets[turn++ % targets.length] as Actor);
    await until(hit, targetMsMax, 0);
  }

  inject(planned: PlannedFault): Promise<void> {
    const targets = this.#targets(planned.kind);
    const actor = targets[planned.pick % targets.length] as Actor;
    const keys = needsOf(planned.kind) ?? [`${planned.kind} ${actor.label}`];
    const done = Promise.all(keys.map((key) => this.#queues.get(key))).then(() => this.#inject(planned, targets));
    for (const key of keys) this.#queues.set(key, done);
    return done;
  }
}
