import { UsageError } from "../../errors.ts";
import type { Hub } from "../../hub/hub.ts";
import { quoted } from "../../text/escape.ts";
import { Duration, parseVariable } from "../../text/values.ts";
import { isLoopback } from "../loopback.ts";
import { RemoteHub } from "./remote-hub.ts";
import { type Target, Wire } from "./wire.ts";

/** Long enough for a server to restart, and short enough that a wrong address is soon reported. */
const defaultPatienceMs = 10_000;

function parseTarget(typed: string): Target {
  const socket = /^(?:unix:(?:\/\/)?)?(\/.+)$/i.exec(typed)?.[1];
  if (socket) return { base: "http://localhost", direct: { socket }, shown: `unix://${socket}` };
  const url = URL.parse(typed);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError(`bad BELAY_URL ${quoted(typed.replace(/^([^:]*:\/\/)?.*@/s, "$1…@"))}`, {
      hint: "use the url that belay hub serve prints: http://HOST:PORT, https://HOST:PORT or unix:///PATH",
    });
  }
  const base = url.origin + url.pathname.replace(/\/+$/, "");
  const hostname = url.hostname.replace(/^\[(.*)\]$/, "$1");
  // A proxy would be shown the token, and would look for the hub on its own machine.
  const local = url.protocol === "http:" && isLoopback(hostname);
  return { base, shown: base, direct: local ? { hostname, port: Number(url.port || 80) } : undefined };
}

function parseToken(typed = ""): string {
  const token = typed.trim();
  if (/^[!-~]{1,256}$/.test(token)) return token;
  throw new UsageError(token ? "BELAY_TOKEN is not a token" : "BELAY_URL is set, but BELAY_TOKEN is not", {
    hint: "make one on the hub's machine with: belay hub token NAME",
  });
}

/** Makes no request yet. `patienceMs` is how long a call is tried again while the hub is away. */
export async function connectHub(
  url: string,
  token: string | undefined,
  { patienceMs = parseVariable(Duration, "BELAY_RETRY_FOR") ?? defaultPatienceMs }: { patienceMs?: number } = {},
): Promise<Hub> {
  return new RemoteHub(new Wire(parseTarget(url.trim()), parseToken(token), patienceMs));
}
