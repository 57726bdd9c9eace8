import { nextTurn } from "#runtime/traits";
import { BelayError, errorMessage } from "../../errors.ts";
import { log } from "../../log.ts";
import { every } from "../../time.ts";
import { toFailure } from "../failures.ts";
import type { Gate } from "../gate.ts";
import { heartbeatMs } from "../limits.ts";
import type { Caller, Tokens } from "../tokens.ts";
import { type Source, serverEvent } from "./source.ts";

/** How soon a quiet stream ends after its token is revoked. A busy one is checked before every write. */
const revokedLookMs = 500;

const encoder = new TextEncoder();
const heartbeat = ":\n\n";

const headers = (type: string) => ({ "content-type": type, "cache-control": "no-store", "x-accel-buffering": "no" });

interface Feed {
  me: Caller;
  source: Source;
  beat(): void;
  end(error?: unknown): Promise<void>;
}

/** The long answers that are open. Each is written only as fast as its client reads. */
export class Feeds {
  readonly #open = new Set<Feed>();
  readonly #cancels = [
    every(revokedLookMs, () => this.#endRevoked()),
    every(heartbeatMs, () => {
      for (const feed of this.#open) feed.beat();
    }),
  ];

  constructor(
    private readonly tokens: Tokens,
    private readonly gate: Gate,
  ) {}

  #endRevoked(): void {
    for (const feed of this.#open) {
      try {
        this.tokens.check(feed.me.token);
      } catch (error) {
        void feed.end(error);
      }
    }
  }

  async open(me: Caller, request: Request, start: () => Promise<Source>): Promise<Response> {
    const source = await start();
    const leave = this.gate.stay(me);
    let controller: ReadableStreamDefaultController<Uint8Array> | undefined;
    let waiting = false;
    let pulls = 0;
    const write = (text: string) => controller?.enqueue(encoder.encode(text));
    const feed: Feed = {
      me,
      source,
      beat: () => source.events && waiting && write(heartbeat),
      end: async (error) => {
        if (!this.#open.delete(feed)) return;
        leave();
        const closing = source.close().catch((failure) => log.warn(errorMessage(failure)));
        // A JSON document that is cut short does not parse, which says enough.
        if (source.events && error instanceof BelayError) write(serverEvent("error", toFailure(error).failure));
        controller?.close();
        controller = undefined;
        if (error && !(error instanceof BelayError)) await log.error(errorMessage(error));
        await closing;
      },
    };
    const pull = async () => {
      try {
        // A client that reads as fast as a long document is written would otherwise have the server to itself.
        if (!source.events && pulls++ > 0) await nextTurn();
        waiting = true;
        const text = await source.next();
        waiting = false;
        if (text === undefined || !this.#open.has(feed)) return await feed.end();
        this.tokens.check(me.token);
        write(text);
      } catch (error) {
        await feed.end(error);
      }
    };
    const cancel = () => {
      controller = undefined;
      return feed.end();
    };
    const begin = (started: typeof controller) => {
      controller = started;
      // The headers go out only with the first bytes.
      if (source.events) write(heartbeat);
    };
    const body = new ReadableStream<Uint8Array>({ start: begin, pull, cancel }, { highWaterMark: 0 });
    this.#open.add(feed);
    // Nothing will ever read this body, or cancel it.
    if (request.method === "HEAD") await feed.end();
    return new Response(body, { headers: headers(source.events ? "text/event-stream" : "application/json") });
  }

  /** Ends the streams. A JSON document is left to finish. */
  async close(): Promise<void> {
    for (const cancel of this.#cancels) cancel();
    await Promise.all([...this.#open].filter(({ source }) => source.events).map((feed) => feed.end()));
  }
}
