import { parseKeyPairsIntoRecord } from "@opentelemetry/core";
import { fetchWith } from "#runtime/tls";
import manifest from "../../../package.json" with { type: "json" };
import { env } from "../../env.ts";
import { errorCode, errorMessage } from "../../errors.ts";
import { credentialLimits, readText } from "../../runtime/files.ts";
import { readHttpBody } from "../../runtime/input.ts";
import { after } from "../../time.ts";
import { judge, type Outcome } from "./answer.ts";
import { encodeTurn } from "./encode.ts";
import { type Endpoint, setting, variable } from "./endpoints.ts";
import type { Export } from "./spool.ts";

/** The specification's default for `OTEL_EXPORTER_OTLP_TIMEOUT`. */
const timeoutMsDefault = 10_000;

/** An answer holds a count and a sentence. Any more is not read. */
export const answerBytesMax = 64 * 1024;

function configuredHeaders({ signal, url }: Endpoint): Headers {
  const headers = new Headers({ "user-agent": `belay/${manifest.version}` });
  if (url.username) headers.set("authorization", `Basic ${btoa(unescape(`${url.username}:${url.password}`))}`);
  for (const name of [variable(undefined, "HEADERS"), variable(signal, "HEADERS")]) {
    try {
      for (const [key, value] of Object.entries(parseKeyPairsIntoRecord(env(name)))) headers.set(key, value);
    } catch {
      // The runtime's own message would quote the secret.
      throw new Error(`${name} holds something that cannot be an HTTP header`);
    }
  }
  return headers;
}

function pem({ signal }: Endpoint, name: string): string | undefined {
  const path = setting(signal, name);
  const text = path && readText(path, credentialLimits);
  if (path && !text) throw new Error(`${path}, given as ${variable(undefined, name)}, is missing or empty`);
  return text;
}

/** Sends one request, with the headers that its sender gave if they are still in memory. */
export type Send = (request: Export, given: Headers | undefined, stop: AbortSignal) => Promise<Outcome>;

/** Throws if the endpoint's settings cannot be used. */
export function sender(endpoint: Endpoint): Send {
  const configured = configuredHeaders(endpoint);
  const [ca, cert, key] = ["CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"].map((name) => pem(endpoint, name));
  const fetch = fetchWith({ ca, cert, key });
  const wantedMs = Number(setting(endpoint.signal, "TIMEOUT"));
  const timeoutMs = wantedMs > 0 ? wantedMs : timeoutMsDefault;
  const url = endpoint.url.origin + endpoint.url.pathname + endpoint.url.search;
  const protocol = setting(endpoint.signal, "PROTOCOL")?.toLowerCase();
  const post: Send = async (request, given, stop) => {
    const { contentType, body } = request;
    const headers = new Headers(configured);
    for (const [name, value] of given ?? []) headers.set(name, value);
    headers.set("content-type", contentType as string);
    headers.delete("content-encoding");
    if (request.contentEncoding) headers.set("content-encoding", request.contentEncoding);
    const late = new AbortController();
    const cancel = after(timeoutMs, () => late.abort());
    try {
      const signal = AbortSignal.any([stop, late.signal]);
      const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal } as RequestInit);
      // The status has already said what became of the request, even if the rest is cut off.
      const answer = await readHttpBody(response, "the answer", answerBytesMax).catch(() => undefined);
      return judge(endpoint.signal, response, answer ?? new Uint8Array());
    } catch (error) {
      if (stop.aborted || late.signal.aborted) return { verdict: "retry", problem: "it did not answer in time" };
      // A runtime's message can quote the URL, whose path or query may be a secret.
      const detail = errorMessage((error as Error).cause ?? error).replace(/https?:\/\/[^\s)"]+/g, "the endpoint");
      return { verdict: "retry", problem: `it cannot be reached (${errorCode(error) ?? detail})` };
    } finally {
      cancel();
    }
  };
  return async (request, given, stop) => {
    if (request.contentType) return post(request, given, stop);
    const postTurn = (encoding: "json" | "protobuf") =>
      post({ ...request, ...encodeTurn(request.body, encoding) }, given, stop);
    const outcome = await postTurn(protocol === "http/protobuf" ? "protobuf" : "json");
    // A collector need only take protobuf, and those that refuse JSON do not agree on a status for that.
    return outcome.verdict === "drop" && !protocol ? postTurn("protobuf") : outcome;
  };
}
