import { expect, test } from "bun:test";
import { errorHint, errorMessage, UsageError } from "../../src/errors.ts";
import { parseTeamFile } from "../../src/team/file.ts";

test("keys are read in any letter case, names keep theirs, and a count numbers them", () => {
  const text =
    '# ours\r\n[Agents.Lead]\r\nHost = " Claude"\r\nrole = """\r\na\r\nb\r\n"""\r\n\r\n[Agents.w]\r\nhost = "codex"\r\ncount = 2\r\nrooms = ["#dev"]';
  const usual = { dir: ".", worktree: false, unattended: false, args: [] };
  expect(parseTeamFile(text, "f")).toEqual([
    { ...usual, name: "Lead", host: "claude", role: "a\nb", rooms: [] },
    { ...usual, name: "w-1", host: "codex", rooms: ["dev"] },
    { ...usual, name: "w-2", host: "codex", rooms: ["dev"] },
  ]);
});

const ana = '[agents.ana]\nhost = "claude"\n';

test.each([
  [`${ana}Worktre = true`, 'line 3: unknown key "worktre"', 'did you mean "worktree"'],
  [`${ana}cwd = "x"`, 'line 3: unknown key "cwd"', 'did you mean "dir"'],
  ['\n[agents.ana]\nhots = "claude"', 'line 3: unknown key "hots"', 'did you mean "host"'],
  ["\n[agents.ana]", "line 2: host is missing", "add host"],
  ['[agents.ana]\nhost = "claude-code"', 'line 2: unknown host "claude-code"', 'did you mean "claude"'],
  ['[agents]\nana = { host = "codx" }', 'line 2: unknown host "codx"', 'did you mean "codex"'],
  [`${ana}count = "3"`, "line 3: count has a wrong value", "without quotes"],
  [`${ana}count = 0`, "line 3: count has a wrong value", "from 1 to 100"],
  [`${ana}worktree = "yes"`, "line 3: worktree has a wrong value", "true or false"],
  [`${ana}args = "--model o3"`, "line 3: args has a wrong value", '["--model", "o3"]'],
  [`${ana}args = ["\\u0000"]`, "line 3: args has a wrong value", "NUL"],
  [`${ana}role = "${"x".repeat(4001)}"`, "line 3: role has a wrong value", "at most 4000"],
  [`${ana}HOST = "codex"`, 'line 3: "HOST" is there twice', "keep one"],
  [`${ana}rooms = ["ana"]`, "line 1: ana is both an agent and a room", "rename"],
  ['[agent.ana]\nhost = "claude"', 'line 1: unknown key "agent"', 'did you mean "agents"'],
  ['[[agents]]\nhost = "claude"', 'line 1: "agents" is not a table', "[agents.NAME]"],
  ['[agents]\nhost = "claude"', 'line 2: "agents.host" is not a table', "[agents.NAME]"],
  ['[agents."a b"]\nhost = "claude"', 'line 1: no agent can be named "a b"', "letters"],
  [`${ana}count = 2\n[agents.ana-2]\nhost = "codex"`, "line 4: two agents are named ana-2", "rename"],
  [`${ana}count = 100\n[agents.b]\nhost = "codex"`, "line 4: it has more than 100 agents", "fewer"],
  ["[agents.ana]\nhost = claude", "line 2: ", "[agents.NAME]"],
  ["", "it has no agents", "[agents.NAME]"],
])("a wrong file is refused with its line and what to do: %#", (text, problem, hint) => {
  expect.assertions(3);
  try {
    parseTeamFile(text, "f");
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    expect(errorMessage(error)).toStartWith(`f: ${problem}`);
    expect(errorHint(error)).toContain(hint);
  }
});
