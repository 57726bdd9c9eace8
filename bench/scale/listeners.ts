import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { startBelay } from "../serve/brokers.ts";
import type { Scratch } from "../support.ts";
import { startWatcher } from "../watcher.ts";
import type { World } from "./growth.ts";

const ana = { name: "ana" };
const names = (count: number) => Array.from({ length: count }, (_, index) => `m${index}`);

/** A `belay watch` for each member of a room. */
export async function watchers(scratch: Scratch, count: number): Promise<World> {
  const hub = await LocalHub.open(scratch.state);
  for (const name of names(count)) await hub.join({ name }, ["everyone"]);
  const all: ReturnType<typeof startWatcher>[] = [];
  for (const name of names(count)) {
    const watcher = startWatcher(scratch, scratch.state, name);
    all.push(watcher);
    await hub.send(ana, { to: name, body: "are you there?" });
    await watcher.lines(1);
  }
  const reach = (to: string, listeners: typeof all) => async () => {
    await hub.send(ana, { to, body: "hello" });
    await Promise.all(listeners.map((watcher) => watcher.lines(1)));
  };
  return {
    startsNothing: true,
    jobs: [["a post reaches them all", "linear", reach("everyone", all)]],
    async [Symbol.asyncDispose]() {
      await Promise.all(all.map((watcher) => watcher[Symbol.asyncDispose]()));
      await hub.close();
    },
  };
}

/** A stream from `hub serve` for each member of a room. */
export async function streams(scratch: Scratch, count: number): Promise<World> {
  const server = await startBelay(scratch, Object.fromEntries(names(count).map((name) => [name, ["everyone"]])));
  const hub = await LocalHub.open(scratch.state);
  let heard = () => {};
  for (const name of names(count)) await server.listen(name, () => heard());
  const reach = (listeners: number, send: () => Promise<unknown>) => () => {
    let left = listeners;
    return Promise.all([new Promise<void>((resolve) => (heard = () => --left || resolve())), send()]);
  };
  return {
    startsNothing: true,
    jobs: [
      ["a message reaches the last", "flat", reach(1, () => server.send(`m${count - 1}`, "hello"))],
      ["the same from another process", "linear", reach(1, () => hub.send(ana, { to: `m${count - 1}`, body: "hi" }))],
      ["a post reaches them all", "linear", reach(count, () => server.send("everyone", "hello"))],
    ],
    async [Symbol.asyncDispose]() {
      await hub.close();
      await server[Symbol.asyncDispose]();
    },
  };
}
