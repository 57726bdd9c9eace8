import * as v from "valibot";
import { Argv, attempt } from "./command.ts";

const PaneAgent = v.strictObject({
  program: v.pipe(v.string(), v.trim(), v.nonEmpty("expected the name of a program")),
  idle: v.optional(
    v.pipe(
      v.string(),
      v.nonEmpty("expected a pattern for its prompt"),
      attempt((source: string) => new RegExp(source), "expected a regular expression"),
    ),
  ),
  resume: v.optional(Argv),
});

export type PaneAgent = v.InferOutput<typeof PaneAgent>;

export const PaneSection = v.strictObject({
  alert: v.optional(Argv),
  agents: v.optional(v.array(PaneAgent, "write each agent under [[pane.agents]], with two brackets")),
});
