import * as v from "valibot";
import { instanceDisposed, sessionIdle, turnStarted } from "../drain/library/events.ts";

const letters = (name: string) => [...name.replace(/[^a-z]/g, "")].sort().join("");

/** Any name is allowed, so a slip such as `session_idle` or `session.idel` would otherwise pass unnoticed. */
function meant(name: string): string | undefined {
  return [turnStarted, sessionIdle, instanceDisposed].find((own) => own !== name && letters(own) === letters(name));
}

/** An event's name as people type it. */
export const EventName = v.pipe(
  v.string(),
  v.trim(),
  v.toLowerCase(),
  v.regex(/^[a-z0-9][\w.:-]{0,127}$/, "expected an event such as session.idle: up to 128 letters, digits or . _ : -"),
  v.check(
    (name) => !meant(name),
    ({ input }) => `did you mean "${meant(input)}"?`,
  ),
);
