import { type Context, Hono } from "hono";
import { BelayError, errorMessage, UnknownError } from "../../errors.ts";
import { largeBodyBytes } from "../../hub/limits.ts";
import { sameName } from "../../hub/names.ts";
import { log } from "../../log.ts";
import type { Line } from "../../runtime/http.ts";
import { explainFailure } from "../../store/failures.ts";
import { StrandedError } from "../../store/file.ts";
import { quoted } from "../../text/escape.ts";
import {
  ForbiddenError,
  notAnOperator,
  speaksOnlyAs,
  toFailure,
  UnauthorizedError,
  UnavailableError,
} from "../failures.ts";
import { pageEvents } from "../page/events.ts";
import { pageFiles } from "../page/files.ts";
import type { Service } from "../service.ts";
import type { Lane } from "../threads/threads.ts";
import type { Caller } from "../tokens.ts";
import { expectedBytes, givenBy, inputOf, readBody } from "./input.ts";
import { type Route, respond } from "./route.ts";
import { routes } from "./routes.ts";

/** What the listener gives with each request. */
export interface Client extends Pick<Line, "gone"> {
  /** Says that the request's connection has shown a valid token. */
  showedToken(): void;
  /** Whether the connection has TLS, or is over loopback. */
  isPrivate(): boolean;
}

type Asked = Context<{ Bindings: Client }>;

/** Only this header counts. A browser adds cookies by itself, for other sites and other ports too, but never this. */
async function authenticate({ tokens }: Service, { req, env }: Asked): Promise<Caller> {
  const { headers } = req.raw;
  const token = /^bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (!token) {
    throw new UnauthorizedError("this route needs a token", {
      hint: 'send "Authorization: Bearer TOKEN", with one from: belay hub token NAME',
    });
  }
  const me = await tokens.admit(token);
  env.showedToken();
  const meant = headers.get("belay-as");
  if (meant !== null && !sameName(meant, me.name)) throw speaksOnlyAs(me.name, meant);
  return me;
}

/** Whoever could read such a request on its way could approve any command with its token. */
function needsTls(): ForbiddenError {
  return new ForbiddenError("beyond loopback, an operator's actions need TLS, and a socket counts as beyond", {
    hint: "give belay hub serve --cert and --key, or reach its port on loopback through ssh or a proxy that has TLS",
  });
}

function noRoute({ req }: Asked): UnknownError {
  return new UnknownError(`there is no route ${req.method} ${quoted(req.path)}`, { hint: "See: /v1/openapi.json" });
}

async function answerInThread({ threads, tokens }: Service, me: Caller, context: Asked, body?: Uint8Array) {
  const { url } = context.req;
  const signal = context.env.gone();
  // Hono answers a HEAD from the GET's response.
  const method = context.req.method === "HEAD" ? "GET" : context.req.method;
  const lane: Lane = body ? "write" : context.req.query("search") ? "search" : "read";
  const answered = await threads.run({ lane, member: me.member, signal }, "answer", { me, method, url, body });
  if (!answered) throw noRoute(context);
  if (!body) tokens.check(me.token);
  return new Response(answered.body, answered);
}

async function answer(service: Service, entry: Route, context: Asked) {
  const { method, input: schema, threadFromBytes = Number.POSITIVE_INFINITY } = entry;
  const request = context.req.raw;
  const me = await authenticate(service, context);
  const leave = service.gate.enter(me, expectedBytes(request));
  try {
    if (entry.forOperators && !me.operator) throw notAnOperator(me.name);
    if (entry.forOperators && method !== "GET" && !context.env.isPrivate()) throw needsTls();
    const body = schema && method !== "GET" ? await readBody(request) : undefined;
    // A body can take long enough to come that the token has been revoked since.
    service.tokens.check(me.token);
    if ((body?.length ?? 0) >= threadFromBytes) return await answerInThread(service, me, context, body);
    const given = givenBy(context, body);
    const input =
      body && body.length >= largeBodyBytes
        ? await service.threads.run(
            { lane: "write", member: me.member, signal: context.env.gone() },
            "parse",
            routes.indexOf(entry),
            given,
          )
        : inputOf(entry, given);
    return await respond(entry, service, { me, input, gone: context.env.gone }, context);
  } finally {
    leave();
  }
}

const failureHeaders: Record<number, Record<string, string>> = {
  401: { "www-authenticate": "Bearer" },
  429: { "retry-after": "1" },
  503: { "retry-after": "1" },
};

async function failed(thrown: unknown): Promise<Response> {
  // The server is about to exit, and the client should try the one that follows it.
  const error =
    thrown instanceof StrandedError
      ? new UnavailableError(thrown.message, { hint: "try again once the hub is back" })
      : explainFailure(thrown);
  const known = error instanceof BelayError;
  const hint = "the cause is in the output of belay hub serve";
  const { status, failure } = toFailure(known ? error : new BelayError("the hub failed", { hint }));
  if (status === 500) await log.error(errorMessage(error), known ? error.hint : (error as Error).stack);
  return Response.json(failure, { status, headers: failureHeaders[status] });
}

export function createApp(service: Service) {
  const app = new Hono<{ Bindings: Client }>();
  for (const entry of routes) app.on(entry.method, entry.path, (context) => answer(service, entry, context));
  app.get("/healthz", (context) => context.json({ ok: service.gate.open }, service.gate.open ? 200 : 503));
  app.get("/page/*", async (context) => {
    const me = await authenticate(service, context);
    const leave = service.gate.enter(me, 0);
    const answered =
      context.req.path === "/page/events"
        ? service.feeds.open(me, context.req.raw, async () => pageEvents(service, me))
        : answerInThread(service, me, context);
    return answered.finally(leave);
  });
  app.route("/", pageFiles);
  app.notFound(async (context) => {
    await authenticate(service, context);
    throw noRoute(context);
  });
  app.onError(failed);
  return app;
}
