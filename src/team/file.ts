/** Reads `belay.toml`. */
import * as v from "valibot";
import { parseToml } from "../config/toml.ts";
import { errorMessage, UsageError } from "../errors.ts";
import { Host } from "../hosts/names.ts";
import { hostNames } from "../hosts/profile.ts";
import { Name, nameCharactersMax, sameName, systemName } from "../hub/names.ts";
import { Prompt, Role, Word } from "../pane/names.ts";
import type { StartRequest } from "../pane/start-request.ts";
import { readBytes } from "../runtime/files.ts";
import { oneLine, quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { locateInToml } from "../text/toml-place.ts";

/** More than one machine or one login can serve, so a larger count is a slip of the finger. */
export const agentsMax = 100;

const Switch = v.optional(v.boolean("write true or false, without quotes"), false);
const count = `write a whole number from 1 to ${agentsMax}, without quotes`;

const Agent = v.strictObject({
  host: v.pipe(v.string(`write it in quotes: one of ${hostNames.join(", ")}`), Host),
  count: v.optional(v.pipe(v.number(count), v.integer(count), v.minValue(1, count), v.maxValue(agentsMax, count))),
  dir: v.optional(Word, "."),
  worktree: Switch,
  role: v.optional(Role),
  prompt: v.optional(Prompt),
  rooms: v.optional(v.array(v.pipe(Word, Name), 'write a list, such as ["dev"]'), []),
  args: v.optional(v.array(Word, 'write a list with one word an item, such as ["--model", "o3"]'), []),
  unattended: Switch,
});

/** Its folder is as the file has it. */
export type Listed = StartRequest & { dir: string; rooms: string[] };

type Path = (string | number)[];
type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

/** What people write for the keys that there are. */
const meant: Record<string, string> = {
  ...Object.fromEntries(["cwd", "folder", "directory", "path"].map((key) => [key, "dir"])),
  ...Object.fromEntries(["flags", "model", "arguments"].map((key) => [key, "args"])),
  ...Object.fromEntries(["command", "program", "cli"].map((key) => [key, "host"])),
};

function explain(issue: v.BaseIssue<unknown>, key: string): [problem: string, hint: string] {
  if (issue.type === "strict_object" && issue.expected === "never") {
    const keys = Object.keys(Agent.entries);
    const near = didYouMean(Object.hasOwn(meant, key) ? (meant[key] as string) : key, keys);
    return [`unknown key ${quoted(key)}`, `${near}The keys are ${keys.join(", ")}`];
  }
  if (issue.type === "strict_object") return ["host is missing", `add host = "claude", or ${hostNames.join(", ")}`];
  if (issue.type !== "picklist") return [`${key} has a wrong value`, issue.message];
  const typed = String(issue.input);
  const near = didYouMean(typed.replace(/[- ](code|cli)$/, ""), hostNames);
  return [`unknown host ${quoted(typed)}`, `${near}The hosts are ${hostNames.join(", ")}`];
}

/** Keys are taken in any letter case, and names keep theirs. */
export function parseTeamFile(text: string, path: string): Listed[] {
  const wrong = (at: Path, problem: string, hint: string) => {
    const line = locateInToml(text, at);
    return new UsageError(`${path}: ${line ? `line ${line}: ` : ""}${problem}`, { hint });
  };
  const example = "write each agent as a table: [agents.NAME], with its keys on the lines below";
  const entriesOf = (value: unknown, at: Path) => {
    if (!isTable(value)) throw wrong(at, `${quoted(at.join("."))} is not a table`, example);
    const seen = new Set<string>();
    for (const key of Object.keys(value)) {
      if (seen.has(key.toLowerCase()))
        throw wrong([...at, key], `${quoted(key)} is there twice, in different letter case`, "keep one");
      seen.add(key.toLowerCase());
    }
    return Object.entries(value);
  };

  const document = parseToml(text, (problem) => new UsageError(`${path}: ${oneLine(problem)}`, { hint: example }));
  const sections = entriesOf(document, []);
  const [stray] = sections.find(([key]) => key.toLowerCase() !== "agents") ?? [];
  if (stray !== undefined)
    throw wrong([stray], `unknown key ${quoted(stray)}`, didYouMean(stray, ["agents"]) + example);
  const [section, agents] = sections[0] ?? ["agents", {}];

  const listed: Listed[] = [];
  for (const [typed, table] of entriesOf(agents, [section])) {
    const at = [section, typed];
    const pairs = entriesOf(table, at);
    const result = v.safeParse(Agent, Object.fromEntries(pairs.map(([key, value]) => [key.toLowerCase(), value])));
    if (!result.success) {
      // A mistyped key also shows up as a missing one, and the mistyped one is the better clue.
      const issue = result.issues.find(({ expected }) => expected === "never") ?? result.issues[0];
      const key = String(issue.path?.[0].key);
      throw wrong([...at, pairs.find(([it]) => it.toLowerCase() === key)?.[0] ?? key], ...explain(issue, key));
    }
    const { count, ...agent } = result.output;
    for (const each of count ? Array.from({ length: count }, (_, index) => `${typed}-${index + 1}`) : [typed]) {
      const { success, output: name } = v.safeParse(Name, each);
      const rule = `a name is 1 to ${nameCharactersMax} letters, digits, ".", "_" or "-"`;
      if (!success || sameName(name, systemName)) throw wrong(at, `no agent can be named ${quoted(each)}`, rule);
      if (listed.some((it) => sameName(it.name, name))) throw wrong(at, `two agents are named ${name}`, "rename one");
      if (listed.push({ ...agent, name }) > agentsMax)
        throw wrong(at, `it has more than ${agentsMax} agents`, "list fewer");
    }
  }
  if (listed.length === 0) throw wrong([], "it has no agents", example);
  for (const { rooms } of listed) {
    const name = listed.find((it) => rooms.some((room) => sameName(room, it.name)))?.name;
    if (name) throw wrong([section, name], `${name} is both an agent and a room`, "rename one");
  }
  return listed;
}

/** Undefined if there is none. It is read once, so what is shown, trusted and run is the same. */
export function readTeamFile(path: string): { path: string; bytes: Uint8Array; agents: Listed[] } | undefined {
  let bytes: Uint8Array | undefined;
  let text: string;
  try {
    bytes = readBytes(path);
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    if (bytes) throw new UsageError(`${path} is not UTF-8 text`, { hint: "save it as UTF-8", cause });
    throw new UsageError(errorMessage(cause), { hint: "make it a readable file", cause });
  }
  return bytes && { path, bytes, agents: parseTeamFile(text, path) };
}
