import * as v from "valibot";
import { fetcher } from "#runtime/http";
import { BelayError, errorMessage, RefusedError } from "../../errors.ts";
import type { Direct, Fetch } from "../../runtime/http.ts";
import { readHttpBody } from "../../runtime/input.ts";
import { after } from "../../time.ts";
import { Failure } from "../api/shapes.ts";
import { fromFailure, UnavailableError } from "../failures.ts";
import { retrying } from "./retry.ts";

/** An answer may take this many times the patience, since a long upload or a first search is slow but not lost. */
const answerPatiences = 3;
const answerMsMin = 5_000;

/** Twice the largest page of history, with every character escaped. */
export const answerBytesMax = 64 * 1024 * 1024;

/** What a proxy answers when the hub behind it is away or busy. */
const proxyStatuses = [429, 502, 503, 504];

export interface Target {
  base: string;
  direct?: Direct;
  /** For messages. It holds no credentials. */
  shown: string;
}

export interface Ask {
  /** GET, or POST if there is a body. */
  method?: "PUT" | "DELETE";
  path: string;
  query?: Record<string, unknown>;
  body?: object;
  /** The name that the caller means to act as, which the hub checks against the token. */
  as?: string;
  /** How long the answer may take, if not as long as the patience allows. */
  answerMs?: number;
  /** Ends the request, and its answer however long that is. */
  signal?: AbortSignal;
}

/** Requests to one hub with one token. */
export class Wire {
  readonly #fetch: Fetch;

  constructor(
    readonly target: Target,
    private readonly token: string,
    readonly patienceMs: number,
  ) {
    this.#fetch = fetcher(target.direct);
  }

  #unreachable(cause: unknown): BelayError {
    const { shown } = this.target;
    const why = errorMessage((cause instanceof Error && cause.cause) || cause);
    if (/certificate|cert_/i.test(why)) {
      const hint =
        "set NODE_EXTRA_CA_CERTS to the PEM file of whoever signed it, and use a host name that it was made for";
      return new RefusedError(`the certificate of ${shown} is not trusted: ${why}`, { hint, cause });
    }
    const hint = "check that belay hub serve is running there, and that BELAY_URL is the url it printed";
    return new UnavailableError(`cannot reach the hub at ${shown}: ${why}`, { hint, cause });
  }

  async #text(response: Response): Promise<string> {
    return (await readHttpBody(response, `the answer of ${this.target.shown}`, answerBytesMax)).toString();
  }

  #parse<Output>(schema: v.GenericSchema<unknown, Output>, text: string, status: number): Output {
    const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
    if (result.success) return result.output;
    if (proxyStatuses.includes(status)) throw this.#unreachable(`HTTP ${status}`);
    throw new BelayError(`${this.target.shown} did not answer as a Belay hub does (HTTP ${status})`, {
      hint: "set BELAY_URL to the url that belay hub serve printed; if a proxy is set, add its host to NO_PROXY",
    });
  }

  /** One attempt, timed until `read` has what it wants of the answer. */
  async #exchange<Result>(ask: Ask, read: (response: Response) => Promise<Result>): Promise<Result> {
    const { path, query = {}, body, as, method = body ? "POST" : "GET" } = ask;
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query))
      if (value !== undefined && value !== null) search.set(name, String(value));
    const timeout = new AbortController();
    const answerMs = ask.answerMs ?? Math.max(this.patienceMs * answerPatiences, answerMsMin);
    const cancel = after(answerMs, () => timeout.abort(new Error(`no answer in ${answerMs / 1000} s`)));
    try {
      const response = await this.#fetch(`${this.target.base}/v1/${path}${search.size > 0 ? `?${search}` : ""}`, {
        method,
        headers: {
          authorization: `Bearer ${this.token}`,
          ...(body && { "content-type": "application/json" }),
          ...(as && { "belay-as": as }),
        },
        body: body && JSON.stringify(body),
        // The token goes only where it was told to.
        redirect: "manual",
        signal: ask.signal ? AbortSignal.any([ask.signal, timeout.signal]) : timeout.signal,
      });
      if (response.ok) return await read(response);
      throw fromFailure(this.#parse(Failure, await this.#text(response), response.status));
    } catch (error) {
      throw error instanceof BelayError ? error : this.#unreachable(error);
    } finally {
      cancel();
    }
  }

  once<Output>(schema: v.GenericSchema<unknown, Output>, ask: Ask): Promise<Output> {
    return this.#exchange(ask, async (response) => this.#parse(schema, await this.#text(response), response.status));
  }

  /** Tries again while the hub is away. Every route is safe to repeat, a send if it has a key. */
  call<Output>(schema: v.GenericSchema<unknown, Output>, ask: Ask): Promise<Output> {
    return retrying(this.patienceMs, () => this.once(schema, ask));
  }

  /** One attempt at an answer that goes on. */
  stream(ask: Ask): Promise<ReadableStream<Uint8Array>> {
    return this.#exchange(ask, async ({ body }) => body ?? new Blob().stream());
  }
}
