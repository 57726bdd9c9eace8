import { createPrivateKey, X509Certificate } from "node:crypto";
import { lstatSync, rmSync } from "node:fs";
import { connect, isIPv6 } from "node:net";
import { resolve } from "node:path";
import { listen } from "#runtime/http";
import { BelayError, errorCode, errorMessage, RefusedError, UsageError } from "../errors.ts";
import { readCredential } from "../runtime/files.ts";
import type { Address, Listener } from "../runtime/http.ts";
import type { Client } from "./api/app.ts";
import type { Gate } from "./gate.ts";
import { silenceMsMax } from "./limits.ts";
import { isLoopback } from "./loopback.ts";
import { Strangers } from "./strangers.ts";

/** What fits in a socket's address on macOS, and a little less than on Linux. */
const socketPathBytesMax = 103;

export interface Endpoint {
  url: string;
  stop(): Promise<void>;
}

export interface Tcp {
  bind: string;
  port: number;
  /** Paths of PEM files. */
  tls?: { cert: string; key: string };
}

export interface Site {
  gate: Gate;
  fetch(request: Request, client: Client): Response | Promise<Response>;
}

function listenLimited(address: Address, { gate, fetch }: Site): Listener {
  const strangers = new Strangers(gate);
  const { port, stop } = listen(
    address,
    (request, { peer, gone }) =>
      fetch(request, {
        gone,
        showedToken: () => strangers.showedToken(peer()),
        isPrivate: () =>
          !("socket" in address) && (address.tls !== undefined || isLoopback(peer()?.split(" ")[0] ?? "")),
      }),
    silenceMsMax,
  );
  const stopWatching = strangers.watch("socket" in address ? address.socket : (port as number));
  return {
    port,
    stop() {
      stopWatching();
      return stop();
    },
  };
}

function readTls(paths: NonNullable<Tcp["tls"]>) {
  try {
    const pair = { cert: readCredential(paths.cert), key: readCredential(paths.key) };
    if (new X509Certificate(pair.cert).checkPrivateKey(createPrivateKey(pair.key))) return pair;
    throw new Error("they do not belong together");
  } catch (cause) {
    throw new UsageError(`cannot use the certificate ${paths.cert} with the key ${paths.key}: ${errorMessage(cause)}`, {
      hint: "give --cert and --key a PEM file each, the key without a passphrase",
      cause,
    });
  }
}

export function listenTcp({ bind, port, tls }: Tcp, site: Site): Endpoint {
  const address = { hostname: bind, port, tls: tls && readTls(tls) };
  try {
    const listener = listenLimited(address, site);
    // An address that stands for all of them is not one that a client can call.
    const host = { "0.0.0.0": "127.0.0.1", "::": "[::1]" }[bind] ?? (isIPv6(bind) ? `[${bind}]` : bind);
    return { url: `${tls ? "https" : "http"}://${host}:${listener.port}`, stop: listener.stop };
  } catch (cause) {
    if (errorCode(cause) === "EADDRINUSE") {
      const hint = "stop what listens there, or choose another with --port (0 picks a free one)";
      throw new RefusedError(`port ${port} on ${bind} is in use`, { hint, cause });
    }
    const hint = "--bind takes one of this machine's addresses, and a --port below 1024 needs privileges";
    throw new BelayError(`cannot listen on ${bind}, port ${port}: ${errorMessage(cause)}`, { hint, cause });
  }
}

function isAbandoned(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = connect(path, () => {
      probe.destroy();
      resolve(false);
    }).on("error", (error) => resolve(errorCode(error) === "ECONNREFUSED"));
  });
}

/** Only a socket that a killed server left behind is replaced. */
async function clearSocket(path: string): Promise<void> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  const hint = "give --socket another path";
  if (!stats.isSocket()) throw new RefusedError(`${path} exists and is not a socket`, { hint });
  if (!(await isAbandoned(path))) throw new RefusedError(`another server is listening on ${path}`, { hint });
  rmSync(path);
}

export async function listenSocket(typed: string, site: Site): Promise<Endpoint> {
  const socket = resolve(typed);
  if (Buffer.byteLength(socket) > socketPathBytesMax) {
    throw new UsageError(`the socket's path is over ${socketPathBytesMax} bytes`, { hint: "choose a shorter one" });
  }
  try {
    await clearSocket(socket);
    // A container's user is seldom the host's. As on loopback, it is the token that lets one in.
    const listener = listenLimited({ socket, mode: 0o666 }, site);
    const stop = () => {
      rmSync(socket, { force: true });
      return listener.stop();
    };
    return { url: `unix://${socket}`, stop };
  } catch (cause) {
    if (cause instanceof BelayError) throw cause;
    const hint = "give --socket a path in a folder that exists and that you can write";
    throw new BelayError(`cannot listen on ${socket}: ${errorMessage(cause)}`, { hint, cause });
  }
}
