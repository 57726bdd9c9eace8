import { describe } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Config } from "../../../src/config/load.ts";
import type { Hub, Message, Reader, ReadOptions } from "../../../src/hub/hub.ts";
import { LocalHub } from "../../../src/hub/local/local-hub.ts";
import { connectHub } from "../../../src/serve/client/connect.ts";
import { defaultConnectionsMax, defaultRateMax } from "../../../src/serve/limits.ts";
import { type Server, startServer } from "../../../src/serve/server.ts";
import { Tokens } from "../../../src/serve/tokens.ts";

/** A member, and the hub as it reaches it. */
export class Actor {
  readonly me: { name: string };
  readonly readers: Reader[] = [];

  constructor(
    readonly hub: Hub,
    name: string,
  ) {
    this.me = { name };
  }

  send(to: string, body: string, more: { replyTo?: string; key?: string } = {}) {
    return this.hub.send(this.me, { to, body, ...more });
  }

  async read(options?: ReadOptions): Promise<Reader> {
    const reader = await this.hub.read(this.me, options);
    this.readers.push(reader);
    return reader;
  }

  async pending(): Promise<string[]> {
    return bodies(await (await this.read({ peek: true })).take(1000));
  }

  async state(id: string) {
    return (await this.hub.show(id)).receipts.find(({ name }) => name === this.me.name)?.state;
  }

  async member() {
    return (await this.hub.who()).find(({ name }) => name === this.me.name);
  }
}

export const bodies = (messages: Message[]) => messages.map(({ body }) => body);
export const ids = (messages: Message[]) => messages.map(({ id }) => id);

/** Takes until something comes. */
export async function next(reader: Reader): Promise<Message[]> {
  for (;;) {
    const batch = await reader.take(1000);
    if (batch.length > 0) return batch;
    await reader.changed();
  }
}

/** A store with ana, bob and cy in it. `store` is the hub on its own machine. */
export async function startWorld(overHttp: boolean, config: Config = {}) {
  const state = mkdtempSync(`${tmpdir()}/belay-contract-`);
  const store = await LocalHub.open(state, config);
  const tokens = await Tokens.open(store, state);
  const socket = `${state}/hub.sock`;
  const serve = () =>
    startServer(store, tokens, { socket, rateMax: defaultRateMax, connectionsMax: defaultConnectionsMax });
  let server: Server | undefined = overHttp ? await serve() : undefined;
  const actor = async (name: string) => {
    await store.join({ name }, []);
    const hub = overHttp
      ? await connectHub(`unix://${socket}`, (await tokens.make(name)).token, { patienceMs: 60_000 })
      : await LocalHub.open(state, config);
    return new Actor(hub, name);
  };
  const actors = { ana: await actor("ana"), bob: await actor("bob"), cy: await actor("cy") };
  return {
    ...actors,
    store,
    /** Runs `meanwhile` with the server stopped. */
    async outage(meanwhile: () => unknown = () => {}) {
      await server?.stop();
      await meanwhile();
      server = await serve();
    },
    async [Symbol.asyncDispose]() {
      for (const { hub, readers } of Object.values(actors)) {
        for (const reader of readers) await reader.close();
        await hub.close();
      }
      await server?.stop();
      tokens.close();
      await store.close();
      rmSync(state, { recursive: true });
    },
  };
}

/** Declares the same tests for both implementations of `Hub`. */
export function onBothHubs(
  declare: (start: (config?: Config) => ReturnType<typeof startWorld>, overHttp: boolean) => void,
) {
  describe("the local hub", () => declare((config) => startWorld(false, config), false));
  describe("the hub over HTTP", () => declare((config) => startWorld(true, config), true));
}

/** What a call threw, as its user would meet it. */
export async function failure(call: Promise<unknown>) {
  const error = await call.then(
    () => ({ message: "it succeeded" }),
    (thrown) => thrown,
  );
  return { exitCode: error.exitCode, message: error.message, hint: error.hint };
}
