import { env } from "../../env.ts";
import { readEndpoint } from "../otlp/endpoints.ts";

/** Where a turn's span goes and whose it is, as the environment had it. It holds no credentials. */
export interface Tracing {
  destination: string;
  serviceName?: string;
  resourceAttributes?: string;
  traceparent?: string;
  tracestate?: string;
}

export interface Turn {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  traceState?: string;
  sampled: boolean;
  startedAt: number;
  /** Absent if no endpoint was configured, and then no span is made. */
  tracing?: Tracing;
}

/** Why a turn ended. */
export interface Ending {
  cause: "idle" | "next_turn" | "disposed" | "exit" | "agent_died";
  /** OpenTelemetry's `error.type`, if it failed. */
  error?: string;
  exitCode?: number;
  signal?: string;
}

/** A turn as it waits in the spool. It is encoded when sent, in the protocol that is configured then. */
export interface EndedTurn extends Turn, Ending {
  endedAt: number;
  host?: string;
  session?: string;
}

export function readTracing(): Tracing | undefined {
  const endpoint = readEndpoint("traces");
  const is = (name: string, value: string) => env(name)?.trim().toLowerCase() === value;
  if (typeof endpoint !== "object" || is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none")) return;
  return {
    destination: endpoint.destination,
    serviceName: env("OTEL_SERVICE_NAME"),
    resourceAttributes: env("OTEL_RESOURCE_ATTRIBUTES"),
    traceparent: env("TRACEPARENT"),
    tracestate: env("TRACESTATE"),
  };
}

function randomId(bytes: number): string {
  return crypto.getRandomValues(new Uint8Array(bytes)).toHex();
}

/** W3C Trace Context: no id is all zeros, version ff is invalid, and only a later version may add fields. */
const traceparentFormat = /^(?!ff|00.{54})[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(-|$)/;

/** The parent is the reporter's own `TRACEPARENT`, or else the one that its wrapper started with. */
export function startTurn(tracing: Tracing | undefined, now: number): Turn {
  const own = env("TRACEPARENT");
  const [, traceId, parentSpanId, flags = "01"] =
    traceparentFormat.exec((own ?? tracing?.traceparent ?? "").trim().toLowerCase()) ?? [];
  return {
    traceId: traceId ?? randomId(16),
    spanId: randomId(8),
    parentSpanId,
    traceState: traceId && (own ? env("TRACESTATE") : tracing?.tracestate),
    sampled: (Number.parseInt(flags, 16) & 1) === 1,
    startedAt: now,
    tracing,
  };
}

export function traceparentOf({ traceId, spanId, sampled }: Turn): string {
  return `00-${traceId}-${spanId}-${sampled ? "01" : "00"}`;
}
