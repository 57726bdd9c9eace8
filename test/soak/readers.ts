import type { Subprocess } from "bun";
import { createParser } from "eventsource-parser";
import { Client } from "./http.ts";
import type { Lifetime, Way } from "./ledger.ts";
import { mcpClient } from "./mcp.ts";
import type { ReaderRole } from "./plan.ts";
import type { Actor, Child, World } from "./world.ts";

const retryMs = 100;

/** Half of what a command may leave unmarked. */
const unackedMax = 32;

/** Between one command and the next, as in a script's loop. Mail piles up meanwhile, and is then read in batches. */
const restMs = (messages: number) => (messages > 20_000 ? 2000 : 500);

/** Records the direct messages in a text that is meant for a model. */
export function printText(world: World, name: string, process: number, text: string): void {
  for (const [, id = "", from = "", escaped = ""] of text.matchAll(/^\[(\w{12})\] from ([^:]+): (.*)$/gm)) {
    const body = escaped.replace(/\\([\\n])/g, (_, letter) => (letter === "n" ? "\n" : letter));
    world.print(name, process, { id, from, to: name, body });
  }
}

export class Reader implements Actor {
  readonly label: string;
  readonly name: string;
  readonly way: Way;
  child?: Child;
  owner?: Subprocess;

  constructor(readonly role: ReaderRole) {
    this.name = role.name;
    this.way = role.way;
    this.label = `${role.name} (${role.way} ${role.command[0]})`;
  }

  async #readByMcp(world: World): Promise<void> {
    const call = mcpClient(world, this, (text, process) => printText(world, this.name, process, text));
    for (; !world.over; await Bun.sleep(retryMs)) await call("inbox", { limit: 50, wait: 1 });
    this.child?.process.stdin.end();
    await this.child?.done;
  }

  /** Follows `/v1/stream`, and acknowledges as it reads. Each stream counts as a process. */
  async #readStream(world: World): Promise<void> {
    const client = new Client(world, this);
    const follow = async (body: ReadableStream<Uint8Array>, process: number) => {
      const events: string[] = [];
      const parser = createParser({ onEvent: ({ event, data }) => void (event === "message" && events.push(data)) });
      const [chunks, decoder] = [body.getReader(), new TextDecoder()];
      // A stream that breaks off is opened again.
      const next = async () => (await chunks.read().catch(() => undefined))?.value;
      for (let chunk = await next(); chunk; chunk = await next()) {
        parser.feed(decoder.decode(chunk, { stream: true }));
        while (events.length > 0) {
          const messages = events.splice(0, unackedMax).map((data) => JSON.parse(data));
          for (const message of messages) world.print(this.name, process, message);
          const ack = () =>
            client.post("acks", { ids: messages.map(({ id }) => id) }, world.ledger.processes[process]?.from);
          let answer = await ack();
          if (typeof answer === "object") continue;
          while (answer === "away") answer = await Bun.sleep(retryMs).then(ack);
          // What is left of it may be from a store that has been replaced.
          return;
        }
      }
    };
    for (; !world.over; await Bun.sleep(retryMs)) {
      const stop = new AbortController();
      const process = world.enter(this);
      const body = await client.ask("stream", { signal: stop.signal }, (response) => response.body);
      if (body && typeof body === "object") await follow(body, process);
      stop.abort();
      (world.ledger.processes[process] as Lifetime).until = performance.now();
    }
  }

  /** Never signals a watcher: one that outlives its owner or its pipe stays, for the checker to find. */
  async run(world: World): Promise<void> {
    const { command } = this.role;
    if (command[0] === "mcp") return this.#readByMcp(world);
    if (command[0] === "stream") return this.#readStream(world);
    const record = (line: string, process: number) => world.print(this.name, process, JSON.parse(line));
    while (!world.over) {
      const owner = command[0] === "watch" ? Bun.spawn(["sleep", "infinity"], { stdout: "ignore" }) : undefined;
      this.owner = owner;
      const child = world.start(this, [...command, "--json", ...(owner ? ["--owner", `${owner.pid}`] : [])], record);
      child.process.stdin.end();
      const succeeded = await world.finish(child);
      owner?.kill("SIGKILL");
      await Bun.sleep(succeeded ? restMs(world.options.messages) : 3 * retryMs);
    }
  }
}
