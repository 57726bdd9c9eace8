import type { Address, Fetch, Handler, Listener } from "../http.ts";

declare const Deno: {
  serve(options: object, handler: Handler): { addr: { port?: number }; shutdown(): Promise<void> };
  createHttpClient(options: object): unknown;
};

/** Deno has no setting for how long a connection may idle. */
export function listen(address: Address, handler: Handler, _idleMs: number): Listener {
  const where =
    "socket" in address ? { path: address.socket } : { hostname: address.hostname, port: address.port, ...address.tls };
  const server = Deno.serve({ ...where, onListen() {} }, (request) => handler(request));
  return { port: server.addr.port, stop: () => server.shutdown() };
}

/** `fetch`, through a Unix socket if one is given. */
export function fetcher(socket: string | undefined): Fetch {
  const client = socket && Deno.createHttpClient({ proxy: { transport: "unix", path: socket } });
  return (url, init) => fetch(url, { ...init, client } as RequestInit);
}
