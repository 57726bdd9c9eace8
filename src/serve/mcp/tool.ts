import type { Tool as Listing, ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { disarm } from "../../delivery/frame.ts";
import { UsageError } from "../../errors.ts";
import type { Actor, Hub } from "../../hub/hub.ts";
import { type Operation, splitRoute } from "../../hub/operation.ts";
import { quoted } from "../../text/escape.ts";
import { fitting } from "./lines.ts";

interface ToolContext {
  hub: Hub;
  /** Who the host acts as. Throws if that cannot be told. */
  me(): Promise<Actor>;
  /** Aborts when the host cancels the call, or goes. */
  signal: AbortSignal;
}

export interface Answer {
  text: string;
  /** Runs once it is known whether the host read the answer. */
  after?(taken: boolean): Promise<void>;
}

export interface Tool {
  listing: Listing;
  run(input: Record<string, unknown>, call: ToolContext): Promise<Answer>;
}

interface Definition<Entries extends v.ObjectEntries> {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  input: Entries;
  run(input: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>, call: ToolContext): Promise<Answer>;
}

export function wholeNumber(min: number, max: number) {
  const message = `expected a whole number from ${min} to ${max}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(min, message), v.maxValue(max, message));
}

function misuse(issue: v.BaseIssue<unknown>, known: string[]): UsageError {
  const key = String(issue.path?.[0]?.key);
  const hint = `the arguments are: ${known.join(", ")}`;
  if (!known.includes(key)) return new UsageError(`there is no argument ${quoted(key)}`, { hint });
  if (issue.type === "strict_object") return new UsageError(`"${key}" is missing`, { hint });
  // The stock message for a wrong type repeats the value, however long.
  const stock = issue.message.startsWith("Invalid type");
  return new UsageError(`bad "${key}": ${stock ? `expected ${issue.expected}` : issue.message}`);
}

export function tool<const Entries extends v.ObjectEntries>(definition: Definition<Entries>): Tool {
  const { name, description, annotations, input, run } = definition;
  const schema = v.strictObject(input);
  const { $schema: _, ...inputSchema } = toJsonSchema(schema, { typeMode: "input", errorMode: "ignore" });
  // Models often fill an argument that they do not need with null or "".
  const unset = ([key, value]: [string, unknown]) =>
    input[key]?.type === "optional" && (value === null || value === "");
  return {
    listing: { name, description, annotations, inputSchema: inputSchema as Listing["inputSchema"] },
    run(given, call) {
      const result = v.safeParse(schema, Object.fromEntries(Object.entries(given).filter((entry) => !unset(entry))));
      if (!result.success) throw misuse(result.issues[0], Object.keys(input));
      return run(result.output, call);
    },
  };
}

/** The tool that an operation offers, if it offers one. */
export function toolOf(operation: Operation): Tool[] {
  if (!operation.tool || operation.who === "operator") return [];
  const { name, description, lines, rest, supplies = {} } = operation.tool;
  const effect = splitRoute(operation)[0] === "GET" ? { readOnlyHint: true } : { destructiveHint: false };
  // Not every host takes a schema that allows null.
  const fields = Object.entries(operation.input?.() ?? {})
    .filter(([key]) => !(key in supplies))
    .map(([key, field]) => [
      key,
      field.type === "nullish" && "wrapped" in field ? v.optional(field.wrapped as v.GenericSchema) : field,
    ]);
  async function run(input: Record<string, unknown>, call: ToolContext): Promise<Answer> {
    for (const [key, supply] of Object.entries(supplies)) input[key] = await supply(input);
    const me = await (operation.who === "member" ? call.me() : call.me().catch(() => undefined));
    const all = lines(await call.hub.call(operation, input, me), me).map(disarm);
    const shown = fitting(all);
    if (shown.length < all.length) shown.push(`(${all.length - shown.length} more${rest ? `; ${rest}` : ""}.)`);
    return { text: shown.join("\n") };
  }
  const annotations = { ...effect, openWorldHint: false };
  return [tool({ name, description, annotations, input: Object.fromEntries(fields), run })];
}
