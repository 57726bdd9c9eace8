import { split } from "shlex";
import * as v from "valibot";

/** A transformation whose failure is the user's mistake. */
export function attempt<Input, Output>(make: (input: Input) => Output, problem: string) {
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
export const Argv = v.pipe(
  v.union([v.array(v.string()), v.string()], 'expected a command, such as ["program", "argument"]'),
  attempt((typed: string | string[]) => (Array.isArray(typed) ? typed : split(typed)), "a quote is not closed"),
  v.check(([program]) => Boolean(program), "expected a program and its arguments"),
);
