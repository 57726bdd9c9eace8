import type { Json } from "../support/running.ts";
import { Client } from "./http.ts";
import { type Answer, machineOf, type Sent, type Way } from "./ledger.ts";
import { feed, mcpClient } from "./mcp.ts";
import { bodyOf, laneOf, quota, type SenderRole } from "./plan.ts";
import type { Actor, Child, World } from "./world.ts";

/** Keeps a sender that is being refused, or is ahead of the rest, from spinning. */
const retryMs = 50;

/** No sender gets further ahead of the whole than this, as a part of the run, so all meet every fault. */
const leadOf = (messages: number) => Math.min(0.05, 5000 / messages);

/** Past this the senders slow down. Mail that is pending in a replaced store would never be checked against a reader. */
const unreadMax = 2000;

type Stored = Pick<Answer, "id" | "owed">;

/** Gives what the sender was told, if it was told that the message is stored. */
type Attempt = (message: { to: string; body: string; key: string | undefined }) => Promise<Stored | undefined>;

/** `sent 7k2m9xq4b1zt to all: pending for ana, bob`. */
function parseAnswer(answer: string | undefined): Stored | undefined {
  if (!answer) return undefined;
  const [, id, receipts] = /^sent (\w+) to \w+: (.*)$/m.exec(answer) ?? [];
  if (!id || !receipts) throw new Error(`a sender was told: ${answer}`);
  return { id, owed: receipts.replace(/\b(pending|delivered|seen|for|to)\b/g, "").match(/\w+/g) ?? [] };
}

function bySend(world: World, actor: Actor): Attempt {
  return async ({ to, body, key }) => {
    let answer: string | undefined;
    const child = world.start(actor, ["send", to, ...(key ? ["--key", key] : [])], (line) => {
      answer = line;
    });
    feed(child, body, "end");
    return (await world.finish(child)) ? parseAnswer(answer) : undefined;
  };
}

function byMcp(world: World, actor: Actor): Attempt {
  const call = mcpClient(world, actor);
  return async (message) => parseAnswer(await call("send", message));
}

function byHttp(world: World, actor: Actor): Attempt {
  const client = new Client(world, actor);
  return async (message) => {
    const answer = await client.post("messages", message);
    return answer.id && { id: answer.id, owed: answer.receipts.map(({ name }: Json) => name) };
  };
}

export class Sender implements Actor {
  readonly label: string;
  readonly name: string;
  readonly way: Way;
  child?: Child;
  readonly #lane: string;
  readonly #attempt: Attempt;
  readonly #drafts: Sent[] = [];

  constructor(
    private readonly world: World,
    readonly role: SenderRole,
  ) {
    this.name = role.name;
    this.#lane = laneOf(role);
    this.way = role.way;
    this.label = `${this.#lane} (${role.way} ${role.via})`;
    this.#attempt = { send: bySend, mcp: byMcp, http: byHttp }[role.via](world, this);
    world.drafts.set(this.#lane, this.#drafts);
  }

  /** Sends its next message, to whomever the seed says unless `to` does. */
  async send(to?: string): Promise<Sent> {
    const { world } = this;
    const message = world.addressees.draft(world.options.seed, this.#lane, this.#drafts.length, to);
    this.#drafts.push(message);
    world.ledger.sent.push(message);
    const key = this.role.keyed ? `${message.from}-${message.number}` : undefined;
    for (let tries = 0; tries === 0 || (key && !world.over); tries++) {
      const from = performance.now();
      const stored = await this.#attempt({ to: message.to, body: bodyOf(message), key });
      if (stored) {
        const owed = Bun.deepEquals(stored.owed, message.audience) ? message.audience : stored.owed;
        message.told = { id: stored.id, owed, from, until: performance.now() };
        world.accepted++;
        world.unread += owed.length;
        // A retry may have found the message stored, and then synced nothing. Belay's own client hides its retries.
        const machine = machineOf(this.way);
        const isFirst = tries === 0 && (this.role.via === "http" || ["local", "link"].includes(this.way));
        if (isFirst) world.synced[machine] = Math.max(world.synced[machine], from);
        break;
      }
      await Bun.sleep(retryMs);
    }
    return message;
  }

  /** Sends one message at a time, so that its order is known, and goes on past its share while faults are to come. */
  async run(hasFaults: () => boolean): Promise<void> {
    const { world } = this;
    const { messages } = world.options;
    const wanted = quota(world.part, this.role, messages);
    for (let accepted = 0; (accepted < wanted || hasFaults()) && !world.over; ) {
      const isAhead = accepted / wanted > world.accepted / messages + leadOf(messages);
      if (isAhead || world.unread > unreadMax) await Bun.sleep(retryMs);
      if (isAhead) continue;
      if ((await this.send()).told) accepted++;
      if (world.part.paceMs) await Bun.sleep(world.part.paceMs);
    }
  }
}
