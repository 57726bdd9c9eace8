import { chmodSync, rmSync } from "node:fs";
import { after } from "../../time.ts";
import { type Address, type Direct, type Fetch, type Handler, type Line, type Listener, peerName } from "../http.ts";

interface Info {
  remoteAddr: { hostname?: string; port: number };
  completed: Promise<void>;
}

declare const Deno: {
  serve(
    options: object,
    handler: (request: Request, info: Info) => ReturnType<Handler>,
  ): { addr: { port?: number }; finished: Promise<void>; shutdown(): Promise<void> };
  createHttpClient(options: object): unknown;
};

const listenAgainMs = 100;

function lineOf(info: Info): Line {
  return {
    peer() {
      const { hostname, port } = info.remoteAddr;
      return hostname ? peerName(hostname, port) : undefined;
    },
    // Using the request's own signal makes Deno print a warning.
    gone() {
      const gone = new AbortController();
      info.completed.catch(() => gone.abort());
      return gone.signal;
    },
  };
}

/** Deno has no setting for how long a connection may idle. */
export function listen(address: Address, handler: Handler, _idleMs: number): Listener {
  let stopped = false;
  const serve = (port: number | undefined) => {
    const where = "socket" in address ? { path: address.socket } : { hostname: address.hostname, port, ...address.tls };
    const started = Deno.serve({ ...where, onListen() {} }, (request, info) => handler(request, lineOf(info)));
    if ("socket" in address) chmodSync(address.socket, address.mode);
    // Deno stops listening when it cannot accept a connection, as when strangers have taken every descriptor.
    started.finished.catch(() => after(listenAgainMs, serveAgain));
    return started;
  };
  const serveAgain = () => {
    if (stopped) return;
    try {
      if ("socket" in address) rmSync(address.socket, { force: true });
      server = serve(port);
    } catch {
      after(listenAgainMs, serveAgain);
    }
  };
  let server = serve("port" in address ? address.port : undefined);
  const { port } = server.addr;
  return {
    port,
    stop() {
      stopped = true;
      return server.shutdown();
    },
  };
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
