import { split } from "shlex";
import * as v from "valibot";

/** A transformation whose failure is the user's mistake. */
function attempt<Input, Output>(make: (input: Input) => Output, problem: string) {
  return v.rawTransform<Input, Output>(({ dataset, addIssue, NEVER }) => {
    try {
      return make(dataset.value);
    } catch {
      addIssue({ message: problem });
      return NEVER;
    }
  });
}

/** A list of words, or one string that is split as a shell would. No shell runs it. */
const Argv = v.pipe(
  v.union([v.array(v.string()), v.string()], 'expected a command, such as ["program", "argument"]'),
  attempt((typed: string | string[]) => (Array.isArray(typed) ? typed : split(typed)), "a quote is not closed"),
  v.check(([program]) => Boolean(program), "expected a program and its arguments"),
);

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
