/** One part of a run, from an empty disk to the moment when everything should have ended. */
import { Agents } from "./agents.ts";
import { Crew } from "./crew.ts";
import { type Cast, Injector } from "./faults.ts";
import { Link } from "./link.ts";
import { enrol } from "./operator.ts";
import { planFaults } from "./plan.ts";
import { descendants } from "./processes.ts";
import { Reader } from "./readers.ts";
import { Sender } from "./senders.ts";
import { type Actor, port, until, type World } from "./world.ts";

/** Several times the longest that any fault, claim or lock holds mail up. */
const stalledMs = 90_000;

/** A watcher should end within a second of its owner, and a service within five. */
const endingMs = 15_000;

const progressMs = 60_000;

/** Resolves, with the reason, if the run passes its time or stops moving. */
async function outOfBounds(world: World): Promise<string> {
  const { minutes } = world.options;
  const end = performance.now() + minutes * 60_000;
  const moves = () => world.accepted + world.ledger.printed.length;
  while (performance.now() < end) {
    const before = moves();
    if (!(await until(() => moves() > before, stalledMs, 1000))) return `nothing moved for ${stalledMs / 1000} s`;
  }
  return `it ran for more than ${minutes} minutes`;
}

export class Drive {
  readonly team: Cast["team"];
  readonly #server: Actor = { label: "the server", name: "host", way: "local" };
  readonly #senders: Sender[];
  readonly #readers: Reader[];

  constructor(private readonly world: World) {
    const { senders, readers, agents } = world.part;
    this.#senders = senders.map((role) => new Sender(world, role));
    this.#readers = readers.map((role) => new Reader(role));
    this.team = agents.length > 0 ? { agents: new Agents(world), link: new Link(world) } : undefined;
  }

  async #inject(crew?: Crew): Promise<void> {
    const { world, team } = this;
    const { seed, messages, rounds, kinds } = world.options;
    const senders = [...this.#senders.filter(({ role }) => role.via !== "http"), ...(crew?.actors ?? [])];
    const readers = this.#readers.filter(({ role }) => role.command[0] !== "stream");
    const injector = new Injector(world, { senders, readers, server: this.#server, team });
    const possible = kinds.filter((kind) => kind !== "cut power" || !world.disk.lacks);
    const under: Promise<unknown>[] = [];
    for (const fault of planFaults(seed, messages, rounds, possible)) {
      await until(() => world.accepted >= fault.after || world.over, Infinity, 5);
      if (world.over) break;
      under.push(injector.inject(fault));
      // The agents' traffic is slow, and a team takes seconds to come back, so its faults come in turn.
      if (team || fault.kind === "upgrade") await under.at(-1);
      if (team) await Bun.sleep(fault.lastsMs);
    }
    await Promise.all(under);
  }

  async #traffic(): Promise<undefined> {
    const { world, team } = this;
    await enrol(world);
    void team?.link.run();
    void world.keep(this.#server, ["hub", "serve", "--socket", world.socket, "--port", String(port)]);
    for (const reader of this.#readers) void reader.run(world);
    await team?.agents.start();
    await team?.link.agreed();

    const crew = team ? undefined : new Crew(world);
    let hasFaults = true;
    const faults = this.#inject(crew).then(() => {
      hasFaults = false;
    });
    const sending = Promise.all([faults, ...this.#senders.map((sender) => sender.run(() => hasFaults))]);
    await Promise.all([sending, crew?.run(sending)]);
    await this.#drained();
    await team?.agents.nudge(this.#senders[0] as Sender);
    await this.#drained();
  }

  /** This only says when to stop. Whether everything arrived is for the checker to say. */
  async #drained(): Promise<void> {
    for (const { way } of [...(this.team?.link.ends.toReversed() ?? []), this.#server]) {
      const isRead = async () => (await this.world.insist(["hub", "who"], { way })).every(({ unread }) => unread === 0);
      await until(isRead, Infinity, 200);
    }
  }

  /** Gives why the run was cut short, if it was. */
  run(): Promise<string | undefined> {
    setInterval(() => console.error(`${this.world.accepted} accepted so far`), progressMs);
    return Promise.race([this.#traffic(), outOfBounds(this.world)]);
  }

  /** Ends each thing in the way that its user would. */
  async end(): Promise<void> {
    const { world, team } = this;
    if (team) await world.ask(["down"]);
    world.over = true;
    for (const { child } of this.#senders) child?.process.stdin.end();
    for (const { owner } of this.#readers) owner?.kill("SIGKILL");
    const ended = (actors: Actor[]) =>
      until(() => actors.every(({ child }) => !child || child.lifetime.until < Infinity), endingMs);
    await ended([...this.#senders, ...this.#readers]);
    const services = [this.#server, ...(team?.link.ends ?? [])];
    for (const { child } of services) child?.process.kill("SIGTERM");
    await ended(services);
    team?.link.nats?.kill("SIGTERM");
    // The supervisor ends by itself, once the team is down.
    await until(() => descendants().length === 0, team ? endingMs : 2000, 20);
  }
}
