/** Schemas for the values that people type, in flags, variables and the config. */

import ms, { type StringValue } from "ms";
import * as v from "valibot";
import { env } from "../env.ts";
import { UsageError } from "../errors.ts";
import { quoted } from "./escape.ts";

/** Gives milliseconds. A bare number is seconds. */
export const Duration = v.pipe(
  v.string(),
  v.trim(),
  v.transform((text) => (text ? ms((/^[\d.]+$/.test(text) ? `${text}s` : text) as StringValue) : Number.NaN)),
  v.check((value) => Number.isFinite(value) && value >= 0, "expected a duration such as 500ms, 90s or 10m"),
);

export const Count = v.pipe(
  v.string(),
  v.trim(),
  v.regex(/^0*[1-9]\d{0,14}$/, "expected a whole number above zero"),
  v.transform(Number),
);

/** `source` is the flag, variable or argument that the text came from. */
export function parseTyped<Output>(
  schema: v.GenericSchema<string, Output>,
  text: string,
  source: string,
  hint?: string,
): Output {
  const result = v.safeParse(schema, text);
  if (result.success) return result.output;
  throw new UsageError(`bad ${source} ${quoted(text)}: ${result.issues[0].message}`, { hint });
}

export function parseVariable<Output>(schema: v.GenericSchema<string, Output>, name: string): Output | undefined {
  const text = env(name);
  return text === undefined ? undefined : parseTyped(schema, text, name, "correct it, or unset it");
}
