import { connect, type Socket } from "node:net";
import type { Scratch } from "../support.ts";
import { type Broker, printed } from "./brokers.ts";

const encode = (words: string[]) =>
  `*${words.length}\r\n${words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`).join("")}`;

/** Redis Streams, synced before each answer. As with `HttpClient`, each request in flight has its own connection. */
export async function startRedis(scratch: Scratch): Promise<Omit<Broker, "listen">> {
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = probe;
  probe.stop(true);
  const settings = { bind: "127.0.0.1", port, dir: scratch.root, save: "", appendonly: "yes", appendfsync: "always" };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = Bun.spawn(["redis-server", ...flags], { env: scratch.env });
  await printed(server.stdout, /(Ready to accept)/);
  const idle: Socket[] = [];
  return {
    send: (to, body) =>
      new Promise((resolve, reject) => {
        const socket = idle.pop() ?? connect({ port, host: "127.0.0.1", noDelay: true });
        socket.write(encode(["XADD", `mail:${to}`, "*", "from", "ana", "body", body]));
        // The answer is the entry's id, which is short enough to come in one piece.
        socket.once("data", (bytes) => {
          idle.push(socket);
          const text = bytes.toString();
          if (/^\$\d+\r\n[\d-]+\r\n$/.test(text)) resolve(text);
          else reject(new Error(text));
        });
      }),
    async [Symbol.asyncDispose]() {
      for (const socket of idle) socket.destroy();
      server.kill();
      await server.exited;
    },
  };
}
