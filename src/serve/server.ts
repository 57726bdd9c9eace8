import type { LocalHub } from "../hub/local/local-hub.ts";
import { createApp } from "./api/app.ts";
import type { Limits } from "./gate.ts";
import { type Endpoint, listenSocket, listenTcp, type Tcp } from "./listen.ts";
import { createService } from "./service.ts";
import type { Tokens } from "./tokens.ts";

export interface ServerOptions extends Limits {
  tcp?: Tcp;
  socket?: string;
  /** Whom the link signs in. */
  person?: string;
  /** The link is an operator's. */
  operator?: boolean;
}

export interface Server {
  /** What BELAY_URL takes: the TCP address if there is one, or else the socket's. */
  url: string;
  socket: string | null;
  /** Opens the web page as `person`, for as long as this server runs. An operator's lasts until it is revoked. */
  link: string | null;
  /** Refuses new work, finishes what was accepted, and ends the streams. */
  stop(): Promise<void>;
}

export async function startServer(hub: LocalHub, tokens: Tokens, options: ServerOptions): Promise<Server> {
  const service = createService(hub, tokens, options);
  const site = { gate: service.gate, fetch: createApp(service).fetch };
  const endpoints: Endpoint[] = [];
  const stop = async () => {
    // The listeners go last, since Deno's would cut off a body that is still coming.
    await service.gate.close();
    await Promise.all([service.feeds.close(), service.threads.close()]);
    await tokens.forgetSignIn();
    await Promise.all(endpoints.map((endpoint) => endpoint.stop()));
  };
  try {
    const tcp = options.tcp && listenTcp(options.tcp, site);
    if (tcp) endpoints.push(tcp);
    const socket = options.socket === undefined ? undefined : await listenSocket(options.socket, site);
    if (socket) endpoints.push(socket);
    // Only now, so that a server that could not start leaves no lasting token behind.
    const { person, operator } = options;
    const token = tcp && person && (await (operator ? tokens.makeForOperator(person) : tokens.makeForSignIn(person)));
    const url = endpoints[0]?.url ?? "";
    // A browser sends the fragment to no server, and in no Referer.
    return { url, socket: socket?.url ?? null, link: token ? `${url}/#token=${token}` : null, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
