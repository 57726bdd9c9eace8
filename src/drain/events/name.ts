import * as v from "valibot";

/** An event's name as people type it. */
export const EventName = v.pipe(
  v.string(),
  v.trim(),
  v.toLowerCase(),
  v.regex(/^[a-z0-9][\w.:-]{0,127}$/, "expected an event such as session.idle: up to 128 letters, digits or . _ : -"),
);
