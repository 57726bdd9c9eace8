import type { Answer, Sent } from "./ledger.ts";
import { draft, quota, type SenderRole } from "./plan.ts";
import { type Actor, type Child, until, type World } from "./world.ts";

/** Keeps a sender that is being refused from spinning. */
const retryMs = 50;

/** Gives what the sender was told, if it was told that the message is stored. */
type Attempt = (message: Sent, key: string | undefined) => Promise<string | undefined>;

function bySend(world: World, actor: Actor): Attempt {
  return async ({ to, body }, key) => {
    let answer: string | undefined;
    const child = world.start(actor, ["send", to, ...(key ? ["--key", key] : [])], (line) => {
      answer = line;
    });
    feed(child, body, "end");
    return (await world.finish(child)) ? answer : undefined;
  };
}

/** A process that has been killed takes no input, which its missing answer shows. */
async function feed({ process: { stdin } }: Child, text: string, then: "end" | "flush"): Promise<void> {
  try {
    await Promise.all([stdin.write(text), stdin[then]()]);
  } catch {}
}

function byMcp(world: World, actor: Actor): Attempt {
  let answered: (line?: string) => void = () => {};
  let live: Child | undefined;
  let ended: Promise<void> | undefined;
  let token: string | undefined;
  let id = 0;
  const call = async (child: Child, method: string, params: object) => {
    const from = performance.now();
    const line = await new Promise<string | undefined>((resolve) => {
      answered = resolve;
      feed(child, `${JSON.stringify({ jsonrpc: "2.0", id: id++, method, params })}\n`, "flush");
    });
    const { result, error } = JSON.parse(line ?? "{}");
    if (!error && !result?.isError) return result;
    world.fail(child, from, error?.message ?? result.content[0].text);
  };
  const start = async () => {
    const child = world.start(actor, ["hub", "mcp"], (line) => answered(line));
    live = child;
    token = world.tokens.get(actor.name);
    ended = world.finish(child).then(() => {
      live = undefined;
      answered();
    });
    const clientInfo = { name: "soak", version: "1" };
    await call(child, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  };
  return async ({ to, body }, key) => {
    // A token is given in the environment, so a new one takes a new process.
    if (live && token !== world.tokens.get(actor.name)) await Promise.all([feed(live, "", "end"), ended]);
    if (!live) await start();
    return live && (await call(live, "tools/call", { name: "send", arguments: { to, body, key } }))?.content[0].text;
  };
}

/** `sent 7k2m9xq4b1zt to all: pending for ana, bob`. */
function parseAnswer(answer: string, from: number): Answer {
  const [, id, receipts] = /^sent (\w+) to \w+: (.*)$/.exec(answer) ?? [];
  if (!id || !receipts) throw new Error(`a sender was told: ${answer}`);
  const owed = receipts.replace(/\b(pending|delivered|for|to)\b/g, "").match(/\w+/g) ?? [];
  return { id, owed, from, until: performance.now() };
}

export class Sender implements Actor {
  readonly label: string;
  readonly name: string;
  readonly remote: boolean;
  child?: Child;
  /** The part of its messages that have been accepted, from 0 to 1. */
  progress = 0;

  constructor(readonly role: SenderRole) {
    this.name = role.name;
    this.remote = role.remote;
    this.label = `${role.name} (${role.remote ? "remote" : "local"} ${role.via})`;
  }

  /** Sends one message at a time, so that its order is known. `mayGoOn` keeps it in step with the rest of the run. */
  async run(world: World, seed: number, messages: number, mayGoOn: () => boolean): Promise<void> {
    const { via, keyed } = this.role;
    const attempt = (via === "send" ? bySend : byMcp)(world, this);
    const wanted = quota(this.role, messages);
    for (let number = 0, accepted = 0; accepted < wanted && !world.over; number++) {
      await until(() => mayGoOn() || world.over, Infinity, 10);
      const message: Sent = draft(seed, this.name, number);
      world.ledger.sent.push(message);
      do {
        const from = performance.now();
        const answer = await attempt(message, keyed ? String(number) : undefined);
        if (answer) message.told = parseAnswer(answer, from);
        else await Bun.sleep(retryMs);
      } while (keyed && !message.told && !world.over);
      if (!message.told) continue;
      world.accepted++;
      this.progress = ++accepted / wanted;
    }
  }
}
