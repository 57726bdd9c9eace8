/** The standard `OTEL_EXPORTER_OTLP_*` variables. */
import { env } from "../../env.ts";
import { type Signal, signals } from "../wanted.ts";

const grpcPort = "4317";

export interface Endpoint {
  signal: Signal;
  url: URL;
  /** Tells this endpoint from others in the spool. Even a URL's path can hold a secret, so it is a hash. */
  destination: string;
}

interface Endpoints {
  http: Endpoint[];
  /** The signals whose settings Belay leaves alone, by reason. */
  untouched: Map<string, Signal[]>;
}

export function variable(signal: Signal | undefined, name: string): string {
  return `OTEL_EXPORTER_OTLP_${signal ? `${signal.toUpperCase()}_` : ""}${name}`;
}

/** A signal's own setting, or else the common one. */
export function setting(signal: Signal, name: string): string | undefined {
  return env(variable(signal, name))?.trim() || env(variable(undefined, name))?.trim() || undefined;
}

/** 32-bit FNV-1a: short enough to give nothing back, and `node:crypto` is slow to load in a hook. */
function fingerprint(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16);
}

/** The endpoint, the reason that Belay cannot serve it, or undefined if there is none. */
export function readEndpoint(signal: Signal): Endpoint | string | undefined {
  const text = setting(signal, "ENDPOINT");
  if (!text) return undefined;
  const own = Boolean(env(variable(signal, "ENDPOINT"))?.trim());
  const protocol = setting(signal, "PROTOCOL")?.toLowerCase();
  const url = URL.parse(text);
  if (protocol === "grpc") return "the protocol is gRPC";
  if (!protocol && (url?.port === grpcPort || text.endsWith(`:${grpcPort}`))) {
    return `port ${grpcPort} is gRPC's, and no protocol is set`;
  }
  if (protocol && !protocol.startsWith("http")) return "the protocol is not http/protobuf or http/json";
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    return `${variable(own ? signal : undefined, "ENDPOINT")} is not an http:// or https:// URL`;
  }
  // A signal's own endpoint is used as it is, and the common one is a base.
  if (!own) url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/${signal}`;
  return { signal, url, destination: fingerprint(url.origin + url.pathname) };
}

export function readEndpoints(): Endpoints {
  const endpoints: Endpoints = { http: [], untouched: new Map() };
  for (const signal of signals) {
    const found = readEndpoint(signal);
    if (typeof found === "object") endpoints.http.push(found);
    else if (found) endpoints.untouched.set(found, [...(endpoints.untouched.get(found) ?? []), signal]);
  }
  return endpoints;
}
