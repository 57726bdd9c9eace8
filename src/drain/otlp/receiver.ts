import { listen } from "#runtime/http";
import { nextTurn } from "#runtime/traits";
import { errorMessage, TooLargeError } from "../../errors.ts";
import { readHttpBody } from "../../runtime/input.ts";
import type { Endpoint } from "./endpoints.ts";
import type { Forwarder } from "./forwarder.ts";
import { requestBytesMax } from "./spool.ts";

/** Past the default metrics interval, so that an exporter's kept-alive connection is still good. */
const idleMs = 120_000;

/** A connection that is waiting takes a few turns of the event loop to be accepted and read. */
const acceptTurns = 10;

/** Headers that describe this hop, and not the export. */
const hopHeaders =
  /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings|expect|content-length|accept-encoding)$/;

export interface Receiver {
  /** The base URL. Its path is a secret, since whoever knows it can export with the user's credentials. */
  url: string;
  /** The requests that are being read or stored. */
  underWay: ReadonlySet<Promise<Response>>;
  /** Resolves once what the command sent before it died is under way. */
  catchUp(): Promise<void>;
}

const refuse = (status: number, message: string) => Response.json({ message }, { status });

/** An OTLP/HTTP server on loopback, which answers only once a request is in the spool. It ends with the process. */
export function startReceiver(
  forwarder: () => Promise<Forwarder>,
  endpoints: Endpoint[],
  warn: (message: string) => void,
): Receiver {
  const base = `/${crypto.randomUUID()}`;
  const handle = async (request: Request): Promise<Response> => {
    const path = new URL(request.url).pathname.replace(/\/+/g, "/").replace(/\/$/, "");
    const signal = endpoints.find((endpoint) => path === `${base}/v1/${endpoint.signal}`)?.signal;
    if (!signal) return refuse(404, "no such OTLP endpoint");
    if (request.method !== "POST") return refuse(405, "an export is a POST");
    const contentType = request.headers.get("content-type");
    if (!contentType) return refuse(415, "an export needs a Content-Type");
    try {
      const body = await readHttpBody(request, "it", requestBytesMax);
      const headers = new Headers([...request.headers].filter(([name]) => !hopHeaders.test(name)));
      const contentEncoding = headers.get("content-encoding");
      await (await forwarder()).accept(signal, { contentType, contentEncoding, body }, headers);
    } catch (error) {
      if (error instanceof TooLargeError) {
        warn(`a request of ${signal} was refused: ${error.message}`);
        return refuse(413, `an export is limited to ${requestBytesMax} bytes`);
      }
      warn(`a request of ${signal} was not stored: ${errorMessage(error)}`);
      return refuse(503, "the request could not be stored");
    }
    // Full success is an empty message, in the request's own encoding.
    const json = /json/i.test(contentType);
    return new Response(json ? "{}" : "", {
      headers: { "content-type": json ? "application/json" : "application/x-protobuf" },
    });
  };
  const underWay = new Set<Promise<Response>>();
  const track = (request: Request) => {
    const answer = handle(request).finally(() => underWay.delete(answer));
    underWay.add(answer);
    return answer;
  };
  const { port } = listen({ hostname: "127.0.0.1", port: 0 }, track, idleMs);
  return {
    url: `http://127.0.0.1:${port}${base}`,
    underWay,
    async catchUp() {
      for (let turn = 0; turn < acceptTurns; turn++) await nextTurn();
    },
  };
}
