import { expect, test } from "bun:test";
import { closeSync, openSync } from "node:fs";
import { isOnScreen } from "../../src/hosts/codex/on-screen.ts";
import { formatIdentity, identityOf } from "../../src/process/identity.ts";
import { readProcess } from "../../src/process/read.ts";
import type { Process } from "../../src/process/source.ts";
import { Team } from "../support/team.ts";

const long = "a second conversation | with a very long first prompt that…";

const names = [
  ["own", "an earlier name"],
  ["own", "fix the build"],
  ["fork", "fix the build"],
  ["other", "write the docs"],
  ["long", long],
  ["like-project", "project"],
];

const switching = [
  "  >_ OpenAI Codex (v0.177.3)",
  "     /home/demo",
  "› Ask Codex to do anything",
  "  ? for shortcuts",
];
const talking = switching.toSpliced(2, 0, "› fix the build", "• It is fixed.");

// The titles and the locks are as the real Codex has them.
test.each([
  ["at its prompt", "own", "fix the build | project", ["own"], true],
  ["at work", "own", "⠏ fix the build | project", ["own"], true],
  ["at an approval", "own", "[ ! ] Action Required | fix the build | project", ["own"], true],
  ["with a subagent", "own", "fix the build | project", ["own", "unnamed"], true],
  ["while the one before is still loaded", "own", "fix the build | project", ["other", "own"], true],
  ["with a long name", "long", "a second conversation | with a very long firs... | project", ["own", "long"], true],
  ["with a title of the user's own", "own", "my pane", ["own"], true],
  ["before it has a name", "unnamed", "project", ["unnamed"], true],
  ["whose process cannot be looked into", "other", "write the docs | project", [], true],
  ["once its fork's parent is unloaded", "fork", "fix the build | project", ["fork"], true],
  ["after /new", "own", "project", ["own", "unnamed"], false],
  ["after /new, named like the project", "like-project", "project", ["like-project", "unnamed"], false],
  ["after /new, with a title of the user's own", "own", "my pane", ["own", "unnamed"], false],
  ["after /resume", "own", "write the docs | project", ["own", "other"], false],
  ["after /resume of one that another process has", "own", "write the docs | project", ["own"], false],
  ["after /fork", "own", "fix the build | project", ["own", "fork"], false],
  ["after /fork, in a process that cannot be looked into", "own", "fix the build | project", [], false],
  ["once it is unloaded", "own", "fix the build | project", ["fork"], false],
  ["with neither sign", "own", "my pane", [], false],
])("a Codex conversation %s", async (_, id, title, loaded, wanted) => {
  await using team = new Team();
  const home = `${team.home}/.codex`;
  const index = names.map(([id, thread_name]) => JSON.stringify({ id, thread_name }));
  team.write(`${home}/session_index.jsonl`, `${index.join("\n")}\n{"id":"half writ`);
  const locks = loaded.map((each) => openSync(team.write(`${home}/thread-writer-locks/${each}.lock`, ""), "r"));
  const owner = formatIdentity(identityOf(readProcess(process.pid) as Process));
  const transcript = `${home}/sessions/2026/01/02/rollout-${id}.jsonl`;
  const session = { id, owner, transcript, cwd: team.project, unattended: false };
  const found = [talking, switching].map((lines) => isOnScreen(session, { title, lines }));
  for (const lock of locks) closeSync(lock);
  expect(found).toEqual([wanted, false]);
});
