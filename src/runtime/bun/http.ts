import { chmodSync } from "node:fs";
import { type Address, type Direct, type Fetch, type Handler, type Listener, peerName } from "../http.ts";

export function listen(address: Address, handler: Handler, idleMs: number): Listener {
  const options = {
    ...("socket" in address ? { unix: address.socket } : address),
    fetch: (request: Request, server: Bun.Server<undefined>) =>
      handler(request, {
        peer() {
          const far = server.requestIP(request);
          return far ? peerName(far.address, far.port) : undefined;
        },
        gone: () => request.signal,
      }),
    idleTimeout: Math.ceil(idleMs / 1000),
    // The handler counts bodies itself, and can say why it refuses one.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    // Otherwise a failure is answered with source code, and a port can be shared with another server.
    development: false,
    reusePort: false,
  };
  const server = Bun.serve(options as Bun.Serve.Options<undefined>);
  if ("socket" in address) chmodSync(address.socket, address.mode);
  return { port: server.port, stop: () => server.stop() };
}

export function fetcher(direct: Direct | undefined): Fetch {
  const way = direct && ("socket" in direct ? { unix: direct.socket } : { proxy: false as const });
  return (url, init) => fetch(url, { ...init, ...way });
}
