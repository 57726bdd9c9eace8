/** Schemas for the values that people type, in flags, variables and the config. */
import ms, { type StringValue } from "ms";
import * as v from "valibot";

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
