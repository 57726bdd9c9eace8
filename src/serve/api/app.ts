import { type Context, Hono } from "hono";
import { BelayError, errorMessage, UnknownError } from "../../errors.ts";
import { sameName } from "../../hub/names.ts";
import { log } from "../../log.ts";
import { explainFailure } from "../../store/failures.ts";
import { StrandedError } from "../../store/file.ts";
import { quoted } from "../../text/escape.ts";
import { speaksOnlyAs, toFailure, UnauthorizedError, UnavailableError } from "../failures.ts";
import { pageFiles } from "../page/files.ts";
import { pageViews } from "../page/views.ts";
import { memberRoutes } from "../routes/members.ts";
import { messageRoutes } from "../routes/messages.ts";
import { readerRoutes } from "../routes/readers.ts";
import { receiptRoutes } from "../routes/receipts.ts";
import { streamRoutes } from "../routes/streams.ts";
import type { Service } from "../service.ts";
import type { Caller } from "../tokens.ts";
import { expectedBytes, parseInput, readJson, readQuery } from "./input.ts";
import { type Route, route } from "./route.ts";
import { Done } from "./shapes.ts";

export const routes: Route[] = [
  ...messageRoutes,
  ...receiptRoutes,
  ...streamRoutes,
  ...memberRoutes,
  ...readerRoutes,
  route({
    method: "GET",
    path: "/v1/openapi.json",
    summary: "This document",
    output: Done,
    handle: async () => (await import("./openapi.ts")).openApiDocument(routes),
  }),
];

/** Only this header counts. A browser adds cookies by itself, for other sites and other ports too, but never this. */
async function authenticate({ tokens }: Service, { headers }: Request): Promise<Caller> {
  const token = /^bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (!token) {
    throw new UnauthorizedError("this route needs a token", {
      hint: 'send "Authorization: Bearer TOKEN", with one from: belay hub token NAME',
    });
  }
  const me = await tokens.admit(token);
  const meant = headers.get("belay-as");
  if (meant !== null && !sameName(meant, me.name)) throw speaksOnlyAs(me.name, meant);
  return me;
}

async function answer(service: Service, { method, input: schema, status, handle }: Route, context: Context) {
  const { req } = context;
  const request = req.raw;
  const me = await authenticate(service, request);
  const leave = service.gate.enter(me, expectedBytes(request));
  try {
    const input = schema && parseInput(schema, method === "GET" ? readQuery(context) : await readJson(request));
    // A body can take long enough to come that the token has been revoked since.
    service.tokens.check(me.token);
    const result = await handle({ service, me, input, id: req.param("id") ?? "", request });
    return result instanceof Response ? result : Response.json(result, { status });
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
  const app = new Hono<{ Variables: { me: Caller } }>();
  for (const entry of routes) app.on(entry.method, entry.path, (context) => answer(service, entry, context));
  app.get("/healthz", (context) => context.json({ ok: service.gate.open }, service.gate.open ? 200 : 503));
  app.use("/page/*", async (context, next) => {
    context.set("me", await authenticate(service, context.req.raw));
    const leave = service.gate.enter(context.get("me"), 0);
    await next().finally(leave);
  });
  app.route(
    "/page",
    pageViews(service.hub, (context) => context.get("me")),
  );
  app.route("/", pageFiles);
  app.notFound(async ({ req }) => {
    await authenticate(service, req.raw);
    throw new UnknownError(`there is no route ${req.method} ${quoted(req.path)}`, { hint: "See: /v1/openapi.json" });
  });
  app.onError(failed);
  return app;
}
