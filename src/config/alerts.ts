import * as v from "valibot";
import { Duration } from "../text/values.ts";
import { Argv } from "./command.ts";

/** Each is a process for every need. */
const alertsMax = 32;

const Alert = v.strictObject({
  run: Argv,
  after: v.optional(
    v.pipe(v.union([v.string(), v.number()], 'expected a duration such as "5m"'), v.transform(String), Duration),
  ),
  detail: v.optional(v.boolean("expected true or false")),
});

export const AlertsSection = v.pipe(
  v.array(Alert, "write each under [[alerts]], with two brackets"),
  v.maxLength(alertsMax, `there can be at most ${alertsMax}`),
);
