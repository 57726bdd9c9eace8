/** What `#runtime/http` offers on every runtime. */

export type Address = { socket: string } | { hostname: string; port: number; tls?: { cert: string; key: string } };

export interface Listener {
  /** The port in use, on TCP. */
  port: number | undefined;
  /** Accepts no more connections, and resolves once the answers under way have been written. */
  stop(): Promise<void>;
}

export type Handler = (request: Request) => Response | Promise<Response>;

/** Where a client connects itself, whatever proxy the environment names. Plain HTTP only. */
export type Direct = { socket: string } | { hostname: string; port: number };

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;
