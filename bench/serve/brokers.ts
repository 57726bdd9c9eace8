/** Belay and nats-server behind one interface, so that one client measures both. */
import { get } from "node:http";
import { jetstream, jetstreamManager, StorageType } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { createParser } from "eventsource-parser";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { Tokens } from "../../src/serve/tokens.ts";
import { belay, type Scratch } from "../support.ts";

export interface Broker extends AsyncDisposable {
  /** Resolves when the server has acknowledged it. */
  send(to: string, body: string): Promise<unknown>;
  /** Gives each of the name's messages, with a way to acknowledge it. */
  listen(name: string, heard: (ack: () => Promise<unknown>) => void): Promise<void>;
}

async function printed(output: ReadableStream<Uint8Array>, pattern: RegExp): Promise<string> {
  let text = "";
  for await (const chunk of output.values({ preventCancel: true })) {
    text += Buffer.from(chunk).toString();
    const found = pattern.exec(text)?.[1];
    if (found) return found;
  }
  throw new Error(`the server ended after printing: ${text}`);
}

export async function startNats(scratch: Scratch): Promise<Broker> {
  const argv = ["nats-server", "--jetstream", "--store_dir", scratch.root, "--addr", "127.0.0.1", "--port", "-1"];
  const server = Bun.spawn(argv, { env: scratch.env, stderr: "pipe" });
  const servers = await printed(server.stderr, /client connections on (\S+)\n/);
  const [sender, listener] = await Promise.all([connect({ servers }), connect({ servers })]);
  const manager = await jetstreamManager(sender);
  await manager.streams.add({ name: "mail", subjects: ["mail.*"], storage: StorageType.File });
  const client = jetstream(sender);
  return {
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
export async function startBelay(
  scratch: Scratch,
  members: Record<string, string[]>,
): Promise<Broker & { pid: number }> {
  const hub = await LocalHub.open(scratch.state);
  const tokens = await Tokens.open(hub, scratch.state);
  const headers: Record<string, Record<string, string>> = {};
  for (const [name, rooms] of Object.entries({ ana: [], ...members })) {
    await hub.join({ name }, rooms);
    headers[name] = { authorization: `Bearer ${tokens.make(name).token}` };
  }
  tokens.close();
  await hub.close();

  const server = Bun.spawn([belay, "hub", "serve", "--port", "0", "--json"], { env: scratch.env });
  const url = await printed(server.stdout, /"url":"(.*?)"/);
  const post = async (name: string, path: string, body: object) => {
    const response = await fetch(url + path, { method: "POST", headers: headers[name], body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response.json();
  };
  return {
    pid: server.pid,
    send: (to, body) => post("ana", "/v1/messages", { to, body }),
    async listen(name, heard) {
      const parser = createParser({
        onEvent({ data }) {
          const { id } = JSON.parse(data);
          heard(() => post(name, "/v1/acks", { ids: [id] }));
        },
      });
      // Not fetch, which keeps only 256 requests open at once.
      await new Promise<void>((resolve, reject) => {
        get(`${url}/v1/stream`, { headers: headers[name], agent: false }, (response) => {
          if (response.statusCode !== 200) return reject(new Error(`a stream gave ${response.statusCode}`));
          response.setEncoding("utf8").on("data", (text) => parser.feed(text));
          resolve();
        }).on("error", reject);
      });
    },
    async [Symbol.asyncDispose]() {
      server.kill();
      await server.exited;
    },
  };
}
