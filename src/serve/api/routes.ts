import { memberRoutes } from "../routes/members.ts";
import { messageRoutes } from "../routes/messages.ts";
import { readerRoutes } from "../routes/readers.ts";
import { receiptRoutes } from "../routes/receipts.ts";
import { streamRoutes } from "../routes/streams.ts";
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
