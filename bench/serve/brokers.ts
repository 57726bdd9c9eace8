/** Belay and nats-server behind one interface, so that one client measures both. */
import { jetstream, jetstreamManager, StorageType } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { Tokens } from "../../src/serve/tokens.ts";
import { newerNatsServer } from "../../test/support/newer-nats.ts";
import { belay, type Scratch } from "../support.ts";
import { HttpClient } from "./http.ts";

export interface Broker extends AsyncDisposable {
  /** Resolves when the server has acknowledged it. */
  send(to: string, body: string): Promise<unknown>;
  /** Gives each of the name's messages, with a way to acknowledge it. */
  listen(name: string, heard: (ack: () => Promise<unknown>) => void): Promise<void>;
}

export interface Nats extends Broker {
  url: string;
  publish(subject: string, bytes: Uint8Array): Promise<unknown>;
}

export async function printed(output: ReadableStream<Uint8Array>, pattern: RegExp): Promise<string> {
  let text = "";
  for await (const chunk of output.values({ preventCancel: true })) {
    text += Buffer.from(chunk).toString();
    const found = pattern.exec(text)?.[1];
    if (found) return found;
  }
  throw new Error(`the server ended after printing: ${text}`);
}

/** Without `synced` it has its default settings, and answers before its files are synced. */
export async function startNats(scratch: Scratch, { synced = false } = {}): Promise<Nats> {
  const store = `${scratch.root}/nats-${synced ? "synced" : "default"}`;
  await Bun.write(`${store}.conf`, `jetstream { store_dir: "${store}"${synced ? ", sync_interval: always" : ""} }`);
  const program = synced ? newerNatsServer() : "nats-server";
  const argv = [program, "--config", `${store}.conf`, "--addr", "127.0.0.1", "--port", "-1"];
  const server = Bun.spawn(argv, { env: scratch.env, stderr: "pipe" });
  const servers = await printed(server.stderr, /client connections on (\S+)\n/);
  const [sender, listener] = await Promise.all([connect({ servers }), connect({ servers })]);
  const manager = await jetstreamManager(sender);
  await manager.streams.add({ name: "mail", subjects: ["mail.*"], storage: StorageType.File });
  const client = jetstream(sender);
  return {
    url: `nats://${servers}`,
    publish: (subject, bytes) => client.publish(subject, bytes),
    send: (to, body) => client.publish(`mail.${to}`, body),
    async listen(name, heard) {
      await manager.consumers.add("mail", {
        durable_name: name,
        filter_subject: `mail.${name}`,
        ack_policy: "explicit",
      });
      const consumer = await jetstream(listener).consumers.get("mail", name);
      await consumer.consume({ callback: (message) => heard(() => message.ackAck()) });
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([sender.close(), listener.close()]);
      server.kill();
      await server.exited;
    },
  };
}

/** `members` gives each name's rooms. "ana" sends. */
export async function startBelay(scratch: Scratch, members: Record<string, string[]>) {
  const hub = await LocalHub.open(scratch.state);
  const store = await Tokens.open(hub, scratch.state);
  const tokens = new Map<string, string>();
  for (const [name, rooms] of Object.entries({ ana: [], ...members })) {
    await hub.join({ name }, rooms);
    tokens.set(name, (await store.make(name)).token);
  }
  store.close();
  await hub.close();
  // The limit on rate is lifted, since one name does all the sending.
  const argv = [belay, "hub", "serve", "--port", "0", "--max-rate", "1000000", "--json"];
  return startHttp(scratch, argv, (name) => tokens.get(name) ?? "");
}

/** A server that only syncs what it is sent, to a SQLite table or a flat file. */
export function startFloor(scratch: Scratch, store: "table" | "file"): Promise<Broker> {
  return startHttp(scratch, [process.execPath, `${import.meta.dir}/../floors/server.ts`, store], () => "none");
}

async function startHttp(scratch: Scratch, argv: string[], token: (name: string) => string) {
  const server = Bun.spawn(argv, { cwd: scratch.root, env: scratch.env });
  const url = await printed(server.stdout, /"url":"(.*?)"/);
  const client = new HttpClient(Number(new URL(url).port));
  const broker: Broker = {
    send: (to, body) => client.post("/v1/messages", token("ana"), { to, body }),
    listen: (name, heard) =>
      client.events("/v1/stream", token(name), (data) => {
        const { id } = JSON.parse(data);
        heard(() => client.post("/v1/acks", token(name), { ids: [id] }));
      }),
    async [Symbol.asyncDispose]() {
      client.close();
      server.kill();
      await server.exited;
    },
  };
  const sendByFetch = async (to: string, body: string) => {
    const headers = { authorization: `Bearer ${token("ana")}` };
    const response = await fetch(`${url}/v1/messages`, { method: "POST", headers, body: JSON.stringify({ to, body }) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  return { ...broker, sendByFetch, url, token, pid: server.pid };
}
