import { parse, TomlError } from "smol-toml";
import { shapeProblem } from "../text/shape.ts";
import { tomlProblem } from "../text/toml-problem.ts";

/** A document that is small enough to check. `broken` makes the error for one that is not. */
export function parseToml(text: string, broken: (problem: string) => Error): unknown {
  let document: unknown;
  try {
    document = parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw broken(`line ${error.line}: ${tomlProblem(text, error)}`);
  }
  const problem = shapeProblem(document);
  if (problem) throw broken(problem);
  return document;
}
