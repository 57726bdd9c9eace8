import { gunzipSync } from "node:zlib";
import type { Json } from "../../support/running.ts";
import { waitFor } from "../../support/wait.ts";
import { decodeTraces } from "./protobuf.ts";

interface Received {
  path: string;
  headers: Record<string, string>;
  body: Buffer;
  at: number;
  status?: number;
}

type Answer = (request: Received) => Response | undefined | Promise<Response | undefined>;

const flatten = (attributes: Json[] = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue ?? Number(value.intValue)]));

function spansOf({ headers, body }: Received): Json[] {
  const plain = headers["content-encoding"] === "gzip" ? gunzipSync(body) : body;
  const decoded = headers["content-type"]?.includes("json") ? JSON.parse(plain.toString()) : decodeTraces(plain);
  return (decoded.resourceSpans ?? []).flatMap(({ resource, scopeSpans }: Json) =>
    scopeSpans
      .flatMap(({ spans }: Json) => spans)
      .map((span: Json) => ({ ...span, attributes: flatten(span.attributes), resource: flatten(resource.attributes) })),
  );
}

/** An OTLP/HTTP collector on loopback that decodes what it gets. */
export class Collector {
  readonly requests: Received[] = [];
  /** Undefined means 200. */
  answer: Answer = () => undefined;
  readonly url: string;
  #server: ReturnType<typeof Bun.serve>;

  constructor(readonly tls?: Bun.TLSOptions) {
    this.#server = this.#listen(0);
    this.url = this.#server.url.origin;
  }

  #listen(port: number) {
    const fetch = async (request: Request) => {
      const body = Buffer.from(await request.arrayBuffer());
      const path = new URL(request.url).pathname;
      const received: Received = { path, headers: Object.fromEntries(request.headers), body, at: performance.now() };
      this.requests.push(received);
      const response = (await this.answer(received)) ?? new Response();
      received.status = response.status;
      return response;
    };
    return Bun.serve({ hostname: "127.0.0.1", port, fetch, idleTimeout: 0, tls: this.tls });
  }

  get env(): Record<string, string> {
    return { OTEL_EXPORTER_OTLP_ENDPOINT: this.url };
  }

  /** The requests that it answered with 200. */
  get taken(): Received[] {
    return this.requests.filter(({ status }) => status === 200);
  }

  get spans(): Json[] {
    return this.taken.filter(({ path }) => path.endsWith("traces")).flatMap(spansOf);
  }

  get turns(): Json[] {
    return this.spans.filter(({ name }) => name === "turn");
  }

  async waitForTurns(count: number): Promise<Json[]> {
    await waitFor(`${count} turns at the collector`, () => this.turns.length >= count);
    return this.turns;
  }

  /** Connections are refused until `up`. */
  down(): void {
    this.#server.stop(true);
  }

  up(): void {
    this.#server = this.#listen(Number(new URL(this.url).port));
  }

  [Symbol.dispose](): void {
    this.down();
  }
}
