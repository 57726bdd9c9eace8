import { toJsonSchema } from "@valibot/to-json-schema";
import { type GenericSchema, type ObjectEntries, type ObjectSchema, omit } from "valibot";
import { pathField } from "../../hub/operation.ts";
import { failureKinds } from "../failures.ts";
import type { Route } from "./route.ts";
import { Failure } from "./shapes.ts";

/** Describes what a client sends, before any trimming or conversion. */
function schemaOf(schema: GenericSchema) {
  const options = { target: "draft-2020-12", typeMode: "input", errorMode: "ignore" } as const;
  const { $schema: _, ...rest } = toJsonSchema(schema, options);
  return rest;
}

function content(schema: GenericSchema, type = "application/json") {
  return { content: { [type]: { schema: schemaOf(schema) } } };
}

function operation({ method, path, summary, forOperators, input, output, status, events }: Route) {
  const inPath = Array.from(path.matchAll(pathField), ([, name]) => name as string);
  const fields = input && omit(input as ObjectSchema<ObjectEntries, undefined>, inPath as [string]);
  const query = method === "GET" && fields ? Object.entries(schemaOf(fields).properties ?? {}) : [];
  return {
    summary,
    description: forOperators ? "Needs an operator's token" : undefined,
    parameters: [
      ...inPath.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } })),
      ...query.map(([name, schema]) => ({ name, in: "query", schema })),
    ],
    requestBody: method !== "GET" && fields ? { required: true, ...content(fields) } : undefined,
    responses: {
      [status ?? 200]: events
        ? { description: "Server-sent events, with this data", ...content(output, "text/event-stream") }
        : { description: "Done", ...content(output) },
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

export function openApiDocument(routes: Route[]) {
  const paths = [...Map.groupBy(routes, ({ path }) => path.replace(pathField, "{$1}"))].map(([path, group]) => [
    path,
    Object.fromEntries(group.map((route) => [route.method.toLowerCase(), operation(route)])),
  ]);
  const health = { summary: "Whether the server is up", security: [], responses: { 200: { description: "It is" } } };
  const codes = failureKinds.map(({ code, status }) => `${status} ${code}`).join(", ");
  return {
    openapi: "3.1.0",
    info: { title: "Belay hub", version: "1" },
    security: [{ token: [] }],
    paths: { "/healthz": { get: health }, ...Object.fromEntries(paths) },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "From: belay hub token NAME" } },
      responses: { Failure: { description: `Statuses and their codes: ${codes}`, ...content(Failure) } },
    },
  };
}
