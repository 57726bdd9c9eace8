import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Nats } from "./linked.ts";

/** Stands between a link and its server. `pass` sees what the link writes, and gives what the server gets. */
export async function relay(nats: Nats, pass: (text: string, link: Socket) => string) {
  const server = createServer((link) => {
    const upstream = connect(Number(nats.port), "127.0.0.1");
    for (const [one, other] of [
      [link, upstream],
      [upstream, link],
    ] as const) {
      one.on("error", () => {}).on("close", () => other.destroy());
    }
    upstream.pipe(link);
    link.on("data", (bytes) => upstream.write(pass(bytes.toString("latin1"), link), "latin1"));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `nats://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => void server.close(),
  };
}
