import { historyRoute } from "../routes/history.ts";
import { operationRoutes } from "../routes/operations.ts";
import { readerRoutes } from "../routes/readers.ts";
import { streamRoutes } from "../routes/streams.ts";
import { type Route, route } from "./route.ts";
import { Done } from "./shapes.ts";

export const routes: Route[] = [
  ...operationRoutes,
  historyRoute,
  ...streamRoutes,
  ...readerRoutes,
  route({
    method: "GET",
    path: "/v1/openapi.json",
    summary: "This document",
    output: Done,
    handle: async () => (await import("./openapi.ts")).openApiDocument(routes),
  }),
];
