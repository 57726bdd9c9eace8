/** Random steps on machines that hear each other only now and then, with a record of who is owed what. */
import fc from "fast-check";
import { BelayError } from "../../src/errors.ts";
import type { LocalHub } from "../../src/hub/local/local-hub.ts";
import { read, World } from "./world.ts";

const machinesMax = 4;

// Few names, used for members and rooms alike, so that every kind of conflict is common.
const name = fc.constantFrom("ana", "Ana", "bob", "dev", "dev", "dev-room", "ops");
const verbs = [
  ...(["join", "join", "register", "leave", "notify", "level", "send", "send", "send", "reply", "newcomer"] as const),
  ...(["read", "requeue", "remove", "force", "push", "push", "lost ack", "pull", "pull", "pull"] as const),
];

export function steps(...more: ("prune" | "expire")[]) {
  const verb = fc.constantFrom(...verbs, ...more);
  const step = fc.record({ verb, machine: fc.nat(machinesMax - 1), a: name, b: name, number: fc.nat(5) });
  return fc.array(step, { maxLength: 150, size: "max" });
}

type Step = ReturnType<typeof steps> extends fc.Arbitrary<(infer Value)[]> ? Value : never;

function refused(error: unknown): void {
  if (!(error instanceof BelayError)) throw error;
}

export class Play {
  readonly world = new World();
  readonly sent: { id: string; hub: LocalHub }[] = [];
  readonly #owed = new Set<string>();

  /** Ends with every machine having heard all the others. */
  static async of(steps: Step[]): Promise<Play> {
    const play = new Play();
    for (let count = 1; count < machinesMax; count++) await play.world.add();
    for (const step of steps) await play.#act(step).catch(refused);
    await play.world.settle();
    return play;
  }

  #hub(number: number): LocalHub {
    return this.world.hubs[number % this.world.hubs.length] as LocalHub;
  }

  async #take(hub: LocalHub, name: string, limit?: number): Promise<void> {
    for (const { id } of await read(hub, name, limit)) this.#owed.delete(`${id} ${name.toLowerCase()}`);
  }

  async #act({ verb, machine, a, b, number }: Step): Promise<void> {
    const { world, sent } = this;
    const hub = this.#hub(machine);
    const me = { name: a };
    const earlier = sent.at(-1 - number)?.id ?? "";
    const level = number % 2 ? "all" : "mentions";
    if (verb === "join") await hub.join(me, [b]);
    if (verb === "register") await hub.join({ name: a, human: number === 0 }, []);
    if (verb === "leave") await hub.leave(me, [b]);
    if (verb === "notify" || verb === "level") await hub.notify(me, level, verb === "level" ? b : undefined);
    if (verb === "read") await this.#take(hub, a, number + 1);
    if (verb === "requeue") await hub.requeue(me, [earlier]);
    if (verb === "push" || verb === "lost ack") await world.push(hub, verb === "push");
    if (verb === "pull") await world.pull(hub, number + 1);
    if (verb === "prune") await hub.prune({ olderThanMs: 0 });
    if (verb === "expire") world.expire();
    if (verb === "newcomer" && world.hubs.length < machinesMax) {
      await world.add((past) => past.join(me, [b]).catch(refused));
    }
    if (verb === "force") await this.#take(hub, a).catch(refused);
    if (verb === "remove" || verb === "force") await hub.remove(a, { force: verb === "force" });
    if (verb !== "send" && verb !== "reply") return;
    const { id, receipts } = await hub.send(me, {
      to: b,
      body: "text",
      replyTo: verb === "reply" ? earlier : undefined,
    });
    sent.push({ id, hub });
    for (const { name } of receipts) this.#owed.add(`${id} ${name.toLowerCase()}`);
  }

  /** Reads all mail on one machine. Gives what was owed and has been read on none. */
  async neverRead(machine: number): Promise<string[]> {
    const hub = this.#hub(machine);
    for (const { name } of await hub.who()) await this.#take(hub, name);
    return [...this.#owed];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.world[Symbol.asyncDispose]();
  }
}
