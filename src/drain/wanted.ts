/** Cheap looks at whether there is anything to drain to, for callers that mostly find nothing. */
import type { HandlerConfig } from "../config/drain.ts";
import { env } from "../env.ts";
import { configFile } from "../paths.ts";
import { readText } from "../runtime/files.ts";

/** Set by `belay drain` for its command: the wrapper's identity. */
export const wrapperVariable = "BELAY_DRAIN";

export const signals = ["traces", "logs", "metrics"] as const;

export type Signal = (typeof signals)[number];

export function mayHaveEndpoint(): boolean {
  return ["", "TRACES_", "LOGS_", "METRICS_"].some((part) => env(`OTEL_EXPORTER_OTLP_${part}ENDPOINT`));
}

/** False is certain. A config that cannot be read counts as true, so that the fault gets reported. */
export function mayHaveHandlers(): boolean {
  try {
    const text = readText(configFile());
    return text !== undefined && /^[ \t]*[^#\s][^#\n\r\u2028\u2029]*handler|^[ \t["']*drain/im.test(text);
  } catch {
    return true;
  }
}

export async function loadHandlers(): Promise<HandlerConfig[]> {
  if (!mayHaveHandlers()) return [];
  return (await (await import("../config/load.ts")).loadConfig()).drain?.handlers ?? [];
}

/** Set for a `belay drain` that delivers in the background: the identity of the process that started it. */
export const backgroundVariable = "BELAY_DRAIN_FOR";
