import { env } from "../../env.ts";
import { signals } from "../wanted.ts";
import { type Endpoint, variable } from "./endpoints.ts";

/** What a kill -9 can lose. An export to loopback is cheap, so it can be far below the SDKs' 1 to 5 s. */
const batchDelayMs = "200";

/** The SDKs' settings, and Claude Code's own. Metrics are sent whole at each interval, so theirs is left alone. */
const batchDelays = {
  traces: ["OTEL_BSP_SCHEDULE_DELAY", "OTEL_TRACES_EXPORT_INTERVAL"],
  logs: ["OTEL_BLRP_SCHEDULE_DELAY", "OTEL_LOGS_EXPORT_INTERVAL"],
  metrics: [],
};

/** A proxy cannot reach this machine's loopback. */
function bypassProxy(): Record<string, string> {
  if (!["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"].some(env)) return {};
  const changes = ["no_proxy", "NO_PROXY"].flatMap((name) => {
    const list = env(name) ?? env("no_proxy") ?? env("NO_PROXY");
    return list === "*" || list?.includes("127.0.0.1") ? [] : [[name, list ? `${list},127.0.0.1` : "127.0.0.1"]];
  });
  return Object.fromEntries(changes);
}

/** The variables that send a command's exports to the receiver at `url`. */
export function redirect(endpoints: Endpoint[], url: string): Record<string, string> {
  const changes = bypassProxy();
  // The common endpoint must stay if a signal that Belay leaves alone relies on it.
  const common = Boolean(env(variable(undefined, "ENDPOINT"))) && endpoints.length === signals.length;
  if (common) changes[variable(undefined, "ENDPOINT")] = url;
  for (const { signal } of endpoints) {
    const own = variable(signal, "ENDPOINT");
    if (!common || env(own)) changes[own] = `${url}/v1/${signal}`;
    if (!batchDelays[signal].some(env)) for (const name of batchDelays[signal]) changes[name] = batchDelayMs;
  }
  return changes;
}
