/** What `#runtime/http` offers on every runtime. */

export type Address =
  { socket: string; mode: number } | { hostname: string; port: number; tls?: { cert: string; key: string } };

export interface Listener {
  /** The port in use, on TCP. */
  port: number | undefined;
  /** Accepts no more connections, and resolves once the answers under way have been written. */
  stop(): Promise<void>;
}

/** One spelling for the far end of a TCP connection, whether the kernel or a runtime gave it. */
export function peerName(host: string, port: number): string {
  return `${host.startsWith("::ffff:") ? host.slice("::ffff:".length) : host.split("%", 1)[0]} ${port}`;
}

/** What can be asked about a request's connection, before it is answered. */
export interface Line {
  /** The far end of a TCP connection, by `peerName`. */
  peer(): string | undefined;
  /** Aborts if the client hangs up. */
  gone(): AbortSignal;
}

export type Handler = (request: Request, line: Line) => Response | Promise<Response>;

/** Where a client connects itself, whatever proxy the environment names. Plain HTTP only. */
export type Direct = { socket: string } | { hostname: string; port: number };

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;
