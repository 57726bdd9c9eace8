import * as v from "valibot";
import { UsageError } from "../errors.ts";
import { oneLine } from "../text/escape.ts";
import { AlertsSection } from "./alerts.ts";
import { DrainSection } from "./drain.ts";
import { FilesSection } from "./files.ts";
import { HubSection, MembersSection } from "./hub.ts";
import { PaneSection } from "./pane.ts";
import { parseToml } from "./toml.ts";

export const ConfigFile = v.strictObject({
  hub: v.optional(HubSection),
  members: v.optional(MembersSection),
  pane: v.optional(PaneSection),
  alerts: v.optional(AlertsSection),
  drain: v.optional(DrainSection),
  files: v.optional(FilesSection),
});

export type Config = v.InferOutput<typeof ConfigFile>;

/** A problem quotes a key or a value, which can be as long as the file. */
const problemCharactersMax = 300;

function broken(path: string, problem: string): UsageError {
  const shown = problem.length > problemCharactersMax ? `${problem.slice(0, problemCharactersMax)}…` : problem;
  return new UsageError(`${path}: ${oneLine(shown)}`, { hint: "correct the config and run the command again" });
}

/** Keys are settings or names, and neither depends on letter case. */
function foldKeys(value: unknown, path: string, parent = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => foldKeys(item, path, parent));
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  const folded = new Map<string, unknown>();
  for (const [typed, item] of Object.entries(value)) {
    const key = typed.toLowerCase();
    if (folded.has(key)) throw broken(path, `${parent}${key} is set twice, in different letter case`);
    folded.set(key, foldKeys(item, path, `${parent}${key}.`));
  }
  return Object.fromEntries(folded);
}

function describe(issue: v.BaseIssue<unknown>): string {
  const key = v.getDotPath(issue);
  if (issue.type === "strict_object" && issue.expected === "never") return `unknown key ${key}`;
  if (issue.type === "strict_object" && issue.received === "undefined") return `${key} is missing`;
  return `${key}: ${issue.message}`;
}

export function parseConfig(text: string, path: string): Config {
  const document = parseToml(text, (problem) => broken(path, problem));
  const result = v.safeParse(ConfigFile, foldKeys(document, path));
  if (result.success) return result.output;
  // A mistyped key also shows up as a missing one, and the mistyped one is the better clue.
  throw broken(path, describe(result.issues.find(({ expected }) => expected === "never") ?? result.issues[0]));
}
