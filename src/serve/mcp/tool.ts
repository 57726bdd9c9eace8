import type { Tool as Listing, ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { UsageError } from "../../errors.ts";
import type { Actor, Hub } from "../../hub/hub.ts";
import { quoted } from "../../text/escape.ts";

export interface Call {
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
  run(input: Record<string, unknown>, call: Call): Promise<Answer>;
}

interface Definition<Entries extends v.ObjectEntries> {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  input: Entries;
  run(input: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>, call: Call): Promise<Answer>;
}

export function described<Schema extends v.GenericSchema>(schema: Schema, description: string) {
  return v.pipe(schema, v.description(description));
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
