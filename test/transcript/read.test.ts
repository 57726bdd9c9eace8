import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type HostName, hostNames } from "../../src/hosts/profile.ts";
import type { Part, Tally } from "../../src/hosts/transcript-profile.ts";
import { lineBytesMax } from "../../src/runtime/long-file.ts";
import { entryLines } from "../../src/status/transcript/show.ts";
import { type Entry, entriesOf } from "../../src/transcript/entries.ts";
import { finalText, locateTranscript, readTranscript, type TranscriptQuery } from "../../src/transcript/read.ts";
import { Team } from "../support/team.ts";
import { addOpencodeMessage, at, body, claude, jsonLines, tokens, writeSample } from "../support/transcripts.ts";

function sample(team: Team, host: HostName, path = `${team.root}/chat_history.jsonl`) {
  const session = { host, id: "mine", cwd: team.project, transcript: path };
  writeSample(host, path, session.id);
  const read = async (query: TranscriptQuery = {}) => readTranscript(await locateTranscript(session), query);
  return {
    path,
    session,
    read,
    texts: async (query?: TranscriptQuery) => (await read(query)).entries.map(({ text }) => text),
    async count(last?: Tally, hasTime = true) {
      const { reader, path } = await locateTranscript(session);
      return reader.count(path, session.id, last, () => hasTime);
    },
  };
}

test.each([...hostNames])("%s's conversation reads as any other's, with each response counted once", async (host) => {
  await using team = new Team();
  const { session, read, count } = sample(team, host);
  const answers = ["claude", "codex", "opencode"].includes(host) ? ["First.", "Second."] : ["First.\n\nSecond."];
  const entry = (role: string, text: string, tool: string | null = null) => ({
    at: host === "grok" ? null : at,
    role,
    text,
    tool,
  });
  expect<unknown>((await read()).entries).toEqual([
    entry("user", "run the tests"),
    entry("agent", "Looking."),
    entry("tool", "make test", "shell"),
    entry("belay", `[0123456789ab] from ana: ${body}`),
    ...answers.map((text) => entry("agent", text)),
  ]);
  expect(await finalText(session)).toBe("First.\n\nSecond.");
  expect((await count()).tokens).toEqual(tokens);
});

test("Codex's transcript is found when it is archived and compressed, and a broken one is named", async () => {
  await using team = new Team();
  const { path, texts, count } = sample(team, "codex", `${team.home}/sessions/2026/01/02/rollout.jsonl`);
  const [before, counted] = [await texts(), await count()];
  const packed = team.write(
    `${team.home}/archived_sessions/rollout.jsonl.zst`,
    Bun.zstdCompressSync(readFileSync(path)),
  );
  rmSync(path);
  expect(await texts()).toEqual(before);
  expect((await count(counted)).tokens).toEqual(tokens);
  writeFileSync(packed, "not compressed");
  await expect(texts()).rejects.toThrow(`cannot read the transcript ${packed}`);
});

test("a resumed Gemini is read from its old file, and its follower is told nothing twice", async () => {
  await using team = new Team();
  const { session, read, texts } = sample(team, "gemini", `${team.root}/session-1-mine.jsonl`);
  const [before, { cursor }] = [await texts(), await read()];
  team.write(`${team.root}/session-3-other.jsonl`, "");
  session.transcript = team.write(`${team.root}/session-2-mine.jsonl`, "{}\n");
  const { cursor: after } = await read({ after: cursor });
  rmSync(session.transcript);
  expect([await texts(), await texts({ after })]).toEqual([before, []]);
});

test("a search, a limit and a final text all go past lines that are cut short or too long", async () => {
  await using team = new Team();
  const { path, session, texts, count } = sample(team, "claude");
  const huge = claude.user("x".repeat(lineBytesMax));
  appendFileSync(path, `{"type":"user","mess\n\n${jsonLines([huge, claude.assistant("three", "Third.")])}{"type":`);
  expect(await texts({ limit: 2 })).toEqual(["Second.", "Third."]);
  expect(await texts({ search: 'SHELL "make t"' })).toEqual(["make test"]);
  expect(await texts({ search: "test", limit: 1 })).toEqual(["make test"]);
  expect(await texts({ search: "test absent" })).toEqual([]);
  // The compaction's note stands between the turns.
  expect(await finalText(session)).toBe("Third.");
  const hurried = await count(undefined, false);
  expect(hurried).toMatchObject({ partial: true, tokens });
  expect(await count(hurried)).toMatchObject({ partial: false, tokens: { input: 300 } });
});

test.each([
  ["a prompt", claude.user("again")],
  ["a tool call", claude.assistant("three", { type: "tool_use", name: "Bash" })],
  ["an error", { ...claude.assistant("three", "API Error: 500"), isApiErrorMessage: true }],
])("a turn that ends with %s has no final text", async (_, last) => {
  await using team = new Team();
  const { path, session } = sample(team, "claude");
  appendFileSync(path, jsonLines([last]));
  expect(await finalText(session)).toBeUndefined();
});

test("a follower gets each entry once, though OpenCode finishes and deletes rows in place", async () => {
  await using team = new Team();
  const { path, read } = sample(team, "opencode");
  using db = new Database(path);
  let { cursor } = await read({ limit: 1 });
  const news = async (id: string, ...parts: object[]) => {
    addOpencodeMessage(db, "mine", id, { role: "assistant" }, parts);
    const page = await read({ after: cursor, limit: 1 });
    cursor = page.cursor;
    return page.entries.map(({ text }) => text);
  };
  const call = (command: string, output?: string) => ({
    type: "tool",
    tool: "bash",
    state: { input: { command }, output },
  });
  const mail = "[0123456789ab] from ana: hi";
  expect(await news("f", { type: "text", text: "Hal", time: { start: 1 } })).toEqual([]);
  const said = { type: "text", text: "Half", time: { start: 1, end: 2 } };
  expect(await news("f", said, call("one"), call("two"))).toEqual(["Half", "one", "two"]);
  expect(await news("f", said, call("one", `${mail}\n[belay receipt 0123456789ab]`))).toEqual([mail]);
  const many = Array.from({ length: 40 }, (_, index) => `g${index + 10}`);
  for (const id of many) addOpencodeMessage(db, "mine", id, { role: "user" }, [{ type: "text", text: id }]);
  expect(await news("h")).toEqual(many);
  db.run("DELETE FROM message WHERE id IN ('g18', 'g49')");
  expect(await news("i", said)).toEqual(["Half"]);
});

test.each<[Part, string[]]>([
  [{ kind: "prompt", text: "Belay watchdog: go on" }, ["belay Belay watchdog: go on"]],
  [{ kind: "context", text: "Stop hook feedback:\n[belay] Reply to ana" }, ["belay Reply to ana"]],
  [
    { kind: "context", text: "<event>[0123456789ab] from ana: hi [belay receipt 0123456789ab]</event>" },
    ["belay [0123456789ab] from ana: hi"],
  ],
  [
    { kind: "prompt", text: "what is\n[belay] or [0123456789ab] from ana?" },
    ["user what is\n[belay] or [0123456789ab] from ana?"],
  ],
  [{ kind: "call", tool: "Write", input: { file_path: "a.ts", content: "long" } }, ["tool a.ts"]],
  [
    { kind: "call", tool: "apply_patch", input: "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n" },
    ["tool a, b"],
  ],
  [{ kind: "call", tool: "plan", input: { steps: "x".repeat(400) } }, [`tool {"steps":"${"x".repeat(290)}…`]],
])("a part is told by what it holds: %j", (part, expected) => {
  expect(entriesOf({ id: 0, parts: [part] }).map(({ role, text }) => `${role} ${text}`)).toEqual(expected);
});

test("on a terminal, a speaker has one heading, words wrap, and a call keeps to its line", () => {
  const time = (minute: number) => new Date(2020, 0, 2, 3, minute).toISOString();
  const entries: Entry[] = [
    { at: time(4), role: "user", text: "run all of the tests, and then\r\n  - fix each one that fails", tool: null },
    { at: time(4), role: "agent", text: "Looking.\x1b[2J", tool: null },
    { at: time(5), role: "tool", text: "make \\\n  test lint docs bench", tool: "Bash" },
    { at: time(5), role: "agent", text: "→ Bash  rm", tool: null },
    { at: time(30), role: "agent", text: "Done.", tool: null },
  ];
  const layout = { name: "bob", columns: 24, colour: false, fitted: true, apart: false };
  expect(entries.flatMap((entry, index) => entryLines(entry, entries[index - 1], layout))).toEqual([
    ...["user  Jan 02 03:04", "  run all of the tests,", "  and then", "    - fix each one that", "    fails", ""],
    ...["bob  Jan 02 03:04", "  Looking.\\u001b[2J", "→ Bash  make \\ test lin…", "", "  → Bash  rm", ""],
    ...["bob  Jan 02 03:30", "  Done."],
  ]);
});
