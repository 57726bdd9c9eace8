import * as v from "valibot";
import { type Operation, splitRoute } from "../../hub/operation.ts";
import { operations } from "../../hub/table.ts";
import { callOf, type Route } from "../api/route.ts";
import { Done } from "../api/shapes.ts";

function routeOf(operation: Operation): Route {
  const [method, path] = splitRoute(operation);
  const { summary, who, status, threadFromBytes } = operation;
  return {
    method,
    path,
    summary,
    forOperators: who === "operator",
    input: operation.input && v.strictObject(operation.input()),
    output: operation.output?.() ?? Done,
    status,
    threadFromBytes,
    handle: async ({ service, me, input = {} }) => (await operation.run(callOf(service, me), input)) ?? {},
  };
}

export const operationRoutes = operations.map(routeOf);
