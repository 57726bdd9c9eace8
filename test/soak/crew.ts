/** Tasks amid the traffic: an asker adds one to a room, three workers race for it, and the winner closes it. */
import type { Json } from "../support/running.ts";
import { asker, crewRoom, workerRoles } from "./plan.ts";
import { type Actor, until, type World } from "./world.ts";

const retryMs = 50;

/** Keeps tasks a small part of the processes that a run starts. */
const messagesPerTask = (messages: number) => Math.max(200, messages / 100);

export class Crew {
  readonly #asker: Actor = { label: `${asker} (local task)`, name: asker, way: "local" };
  readonly #workers = workerRoles.map(({ name, way }): Actor => ({ label: `${name} (${way} task)`, name, way }));
  readonly actors = [this.#asker, ...this.#workers];
  #faultsOver = false;

  constructor(private readonly world: World) {}

  /** Gives its lines, or nothing if it failed. `since` is when the knowledge that it acts on was fresh. */
  async #run(actor: Actor, args: string[], since?: number) {
    const lines: Json[] = [];
    const child = this.world.start(actor, [...args, "--json"], (line) => lines.push(JSON.parse(line)));
    child.process.stdin.end();
    const { from } = child.lifetime;
    if (await this.world.finish(child, since)) return { lines, from, until: performance.now() };
    await Bun.sleep(retryMs);
    return undefined;
  }

  async #note(kind: "add" | "take" | "done", actor: Actor, args: string[], since?: number) {
    const { lines = [], from = 0, until = 0 } = (await this.#run(actor, ["task", kind, ...args], since)) ?? {};
    const id: string | undefined = lines[0]?.id;
    if (id) this.world.ledger.taskCalls.push({ kind, id, name: actor.name, from, until });
    return id;
  }

  /** A worker that was killed, or lost its answer, finds its task in the list. Gives whether all are closed. */
  async #work(): Promise<boolean> {
    const since = performance.now();
    const done = (worker: Actor, id: string) => this.#note("done", worker, [id, `result of ${id}`], since);
    const taken = await Promise.all(this.#workers.map((worker) => this.#note("take", worker, [])));
    await Promise.all(this.#workers.map((worker, index) => taken[index] && done(worker, taken[index])));
    const left = await this.#run(this.#asker, ["task", "list"]);
    for (const { id, owner } of left?.lines ?? []) {
      const worker = this.#workers.find(({ name }) => name === owner);
      if (worker) await done(worker, id);
    }
    return left?.lines.length === 0;
  }

  /** Goes on until `traffic` is over, and then closes what is left and reads the results. */
  async run(traffic: Promise<unknown>): Promise<void> {
    const { world } = this;
    void traffic.then(() => {
      this.#faultsOver = true;
    });
    // The release has no tasks.
    await until(() => !world.hasRelease || this.#faultsOver, Infinity, 10);
    if (world.hasRelease) return;
    for (let number = 0; !this.#faultsOver && !world.over; number++) {
      const next = world.accepted + messagesPerTask(world.options.messages);
      const args = [crewRoom, `job ${number}`, "--key", String(number)];
      while (!world.over && !(await this.#note("add", this.#asker, args)));
      await this.#work();
      await until(() => world.accepted > next || this.#faultsOver || world.over, Infinity, 10);
    }
    while (!world.over && !(await this.#work()));
    for (const actor of this.actors) {
      let read: { lines: Json[] } | undefined;
      while (!world.over && !read) read = await this.#run(actor, ["inbox"]);
      if (actor === this.#asker) world.ledger.results.push(...(read?.lines ?? []).map(({ body }) => body));
    }
  }
}
