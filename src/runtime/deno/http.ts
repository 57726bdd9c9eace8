import type { Address, Direct, Fetch, Handler, Listener } from "../http.ts";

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

/** Deno leaves out one proxy only by naming another, and a server asked as a proxy gets whole URLs for paths. */
function proxyFor(direct: Direct): object | undefined {
  if ("socket" in direct) return { transport: "unix", path: direct.socket };
  const proxied = Object.keys(process.env).some((name) => /^(?:http|all)_proxy$/i.test(name));
  return proxied ? { transport: "tcp", ...direct } : undefined;
}

export function fetcher(direct: Direct | undefined): Fetch {
  const proxy = direct && proxyFor(direct);
  const client = proxy && Deno.createHttpClient({ proxy });
  return (url, init) => fetch(url, { ...init, client } as RequestInit);
}
