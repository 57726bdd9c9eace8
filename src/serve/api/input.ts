import type { Context } from "hono";
import * as v from "valibot";
import { orUndefined, TooLargeError, UsageError } from "../../errors.ts";
import { quoted } from "../../text/escape.ts";
import { requestBytesMax } from "../limits.ts";
import type { Route } from "./route.ts";

const decoder = new TextDecoder("utf-8", { fatal: true });
const hint = "the fields of each route are in /v1/openapi.json";

function tooLarge(): TooLargeError {
  return new TooLargeError("the request is too large", { hint: "a message's body may have 1 MiB" });
}

/** The most that a request's body can come to. */
export function expectedBytes({ method, headers }: Request): number {
  if (method === "GET" || method === "HEAD" || method === "DELETE") return 0;
  const bytes = Number(headers.get("content-length") ?? requestBytesMax);
  if (!(bytes <= requestBytesMax)) throw tooLarge();
  return bytes;
}

async function readCounting({ body }: Request): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > requestBytesMax) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function notJson(cause: unknown): UsageError {
  return new UsageError("the request's body is not JSON in UTF-8", { hint, cause });
}

export async function readBody(request: Request): Promise<Uint8Array> {
  try {
    return request.headers.has("content-length")
      ? new Uint8Array(await request.arrayBuffer())
      : await readCounting(request);
  } catch (cause) {
    throw cause instanceof TooLargeError ? cause : notJson(cause);
  }
}

/** Whatever the content type says, since `curl -d` says something else. No body at all is an empty object. */
function parseBody(bytes: Uint8Array): unknown {
  try {
    return bytes.length === 0 ? {} : JSON.parse(decoder.decode(bytes));
  } catch (cause) {
    throw notJson(cause);
  }
}

/** An empty value counts as left out, as that of a flag or a variable does. */
export function readQuery({ req }: Context): Record<string, string> {
  return Object.fromEntries(Object.entries(req.query()).filter(([, value]) => value !== ""));
}

function describe(issue: v.BaseIssue<unknown>): string {
  const path = v.getDotPath(issue);
  if (path === null) return "expected a JSON object";
  if (issue.expected === "never") return `unknown field ${quoted(path)}`;
  if (issue.input === undefined) return `the field ${quoted(path)} is missing`;
  // The stock message for a wrong type repeats the value, however long it is.
  return `bad ${quoted(path)}: ${issue.kind === "schema" ? `expected ${issue.expected}` : issue.message}`;
}

export function parseInput<Input>(schema: v.GenericSchema<unknown, Input>, value: unknown): Input {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  throw new UsageError(describe(result.issues[0]), { hint });
}

/** A query has only text, so a number or a flag in it is read as JSON. */
function fromText(text: string, field?: v.ObjectEntries[string]): unknown {
  const type = field && ("wrapped" in field ? (field.wrapped as v.GenericSchema) : field).type;
  return type === "number" || type === "boolean" ? (orUndefined(() => JSON.parse(text)) ?? text) : text;
}

/** What a request gave its route. Unlike the request itself, it can be passed to a thread. */
export interface Given {
  path: Record<string, string>;
  query: Record<string, string>;
  body?: Uint8Array;
}

export function givenBy(context: Context, body?: Uint8Array): Given {
  return { path: context.req.param(), query: body ? {} : readQuery(context), body };
}

export function inputOf({ input: schema }: Route, { path, query, body }: Given): unknown {
  if (!schema) return undefined;
  const fields = (schema as v.ObjectSchema<v.ObjectEntries, undefined>).entries;
  const inPath = Object.entries(path).filter(([name]) => name in fields);
  // A route that takes no query ignores one.
  const inQuery = inPath.length < Object.keys(fields).length ? Object.entries(query) : [];
  const typed = [...inQuery, ...inPath].map(([name, text]) => [name, fromText(text, fields[name])]);
  const sent = body ? parseBody(body) : {};
  const merges = typed.length > 0 && typeof sent === "object" && sent !== null;
  return parseInput(schema, merges ? { ...sent, ...Object.fromEntries(typed) } : sent);
}
