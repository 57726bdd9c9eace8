/** One conversation, as each host writes it. */
import { Database } from "bun:sqlite";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { mailBatch } from "../../src/delivery/batch.ts";
import { withoutAngles } from "../../src/hosts/hook-format.ts";
import type { HostName } from "../../src/hosts/profile.ts";
import type { Json } from "./running.ts";

export const at = "2026-01-02T03:04:05.000Z";
const ms = Date.parse(at);

export const body = "is Vec<T> & C:\\new fine?\nSay so";
const mail = mailBatch(
  "bob",
  [{ id: "0123456789ab", at, from: "ana", to: "bob", kind: "direct", body, replyTo: null }],
  9000,
).text;

/** Its two responses each read 100 tokens, 60 of them from a cache and 10 into it, and wrote 7, 2 of them reasoning. */
export const tokens = { input: 200, output: 14, cached: 120 };

export const jsonLines = (lines: Json[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

export const claude = {
  user: (content: Json, more = {}) => ({ type: "user", timestamp: at, message: { role: "user", content }, ...more }),
  assistant(id: string, block: Json, output_tokens = 7) {
    const usage = { input_tokens: 30, cache_read_input_tokens: 60, cache_creation_input_tokens: 10, output_tokens };
    const content = [typeof block === "string" ? { type: "text", text: block } : block];
    return { type: "assistant", timestamp: at, message: { id, role: "assistant", content, usage } };
  },
};

const codex = {
  item: (payload: Json, metadata = {}) => ({ timestamp: at, type: "response_item", payload, metadata }),
  message: (role: string, text: string, metadata = {}) =>
    codex.item({ type: "message", role, content: [{ text }] }, metadata),
  usage(response_id: string) {
    const usage = { input_tokens: 100, cached_input_tokens: 60, output_tokens: 7, reasoning_output_tokens: 2 };
    return [
      { type: "token_usage_record", payload: { response_id, usage } },
      { type: "event_msg", payload: { type: "token_count", info: { last_token_usage: usage } } },
    ];
  },
};

const gemini = {
  set: { $set: { lastUpdated: at } },
  user: (id: string, part: Json) => ({ id, timestamp: at, type: "user", content: [part] }),
  model(id: string, content: string, toolCalls?: Json) {
    const tokens = { input: 100, output: 5, cached: 60, thoughts: 2, tool: 0, total: 107 };
    return { id, timestamp: at, type: "gemini", content, tokens, model: "flash", toolCalls };
  },
  hook: `<hook_context>${mail.replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</hook_context>`,
};

const copilot = {
  event: (type: string, data: Json, more = {}) => ({ type, data, id: crypto.randomUUID(), timestamp: at, ...more }),
  usage: () =>
    copilot.event("session.usage_record", { usage: { inputTokens: 100, outputTokens: 7, cacheReadTokens: 60 } }),
};

const qwen = {
  line: (type: string, parts: Json[], more = {}) => ({ type, timestamp: at, message: { parts }, ...more }),
  model(uuid: string, ...parts: Json[]) {
    const usageMetadata = {
      promptTokenCount: 100,
      thoughtsTokenCount: 2,
      totalTokenCount: 107,
      cachedContentTokenCount: 60,
    };
    return qwen.line("assistant", parts, { uuid, usageMetadata });
  },
};

const pi = {
  line: (id: string, message: Json) => ({ type: "message", id, timestamp: at, message }),
  model: (id: string, ...content: Json[]) =>
    pi.line(id, { role: "assistant", content, usage: { input: 30, output: 7, cacheRead: 60, cacheWrite: 10 } }),
};

const command = { command: "make test" };

export const samples = {
  claude: [
    {
      type: "attachment",
      attachment: { type: "hook_additional_context", content: ["# Belay: messages from your team"] },
    },
    claude.user("run the tests"),
    { type: "api-request-blob", message: { role: "user", content: "run the tests" } },
    claude.assistant("one", { type: "thinking", thinking: "hm" }, 1),
    claude.assistant("one", "Looking.", 3),
    claude.assistant("one", { type: "tool_use", name: "shell", input: command }),
    claude.user([{ type: "tool_result", content: "ok" }]),
    claude.user("a subagent's prompt", { isSidechain: true }),
    { type: "queue-operation", operation: "enqueue", content: mail },
    { type: "attachment", attachment: { type: "hook_success", stdout: mail } },
    { type: "attachment", timestamp: at, attachment: { type: "hook_additional_context", content: [mail] } },
    claude.assistant("two", "First."),
    claude.assistant("two", "Second."),
    claude.user("a summary", { isCompactSummary: true }),
    claude.user("<local-command-stdout>Compacted</local-command-stdout>"),
  ],
  codex: [
    codex.message("developer", "# Belay: messages from your team"),
    codex.message("user", "<environment_context>\n</environment_context>"),
    codex.message("user", "run the tests"),
    {
      type: "event_msg",
      payload: { type: "item_completed", item: { type: "UserMessage", content: [{ text: "run the tests" }] } },
    },
    codex.message("assistant", "Looking."),
    codex.item({ type: "function_call", name: "shell", arguments: '{"cmd":"make test"}' }),
    ...codex.usage("one"),
    codex.item({ type: "function_call_output", output: "ok" }),
    codex.message(
      "user",
      `<hook_prompt hook_run_id="stop:1">${Bun.escapeHTML(mail).replaceAll("&#x27;", "'")}</hook_prompt>`,
    ),
    codex.message("assistant", "First."),
    codex.message("assistant", "Second."),
    ...codex.usage("two"),
    { type: "event_msg", payload: { type: "task_complete", last_agent_message: "Second." } },
    codex.message("assistant", "a summary", { compaction_output: true }),
  ],
  gemini: [
    ...[gemini.user("a", { text: "<session_context>\n</session_context>" }), gemini.set],
    ...[gemini.user("b", { text: "run the tests" }), gemini.set],
    ...[gemini.model("c", "Looking."), gemini.set],
    gemini.model("c", "Looking.", [{ name: "shell", args: command, status: "scheduled" }]),
    gemini.model("c", "Looking.", [{ name: "shell", args: command, result: [{ text: gemini.hook }] }]),
    ...[gemini.user("d", { functionResponse: { response: { output: `ok\n\n${gemini.hook}` } } }), gemini.set],
    ...[gemini.model("e", "First.\n\nSecond."), gemini.set],
    gemini.user("f", { text: "a summary" }),
    { id: "g", timestamp: at, type: "gemini", content: [{ text: "First.\n\nSecond." }] },
    { $patch: { removeIds: ["b", "c", "d", "e"] } },
  ],
  copilot: [
    copilot.event("user.message", {
      content: "run the tests",
      transformedContent: "run the tests\n\n<system_reminder>\n# Belay\n</system_reminder>",
    }),
    copilot.usage(),
    copilot.event("assistant.message", { content: "Looking.", toolRequests: [{ name: "shell", arguments: command }] }),
    copilot.event("user.message", { content: "a subagent's prompt" }, { agentId: "child" }),
    copilot.event("hook.end", { output: { additionalContext: mail } }),
    copilot.event("tool.execution_complete", {
      result: { content: `ok\n\nTool "shell" succeeded. Additional guidance from postToolUse hooks:\n${mail}` },
    }),
    copilot.usage(),
    copilot.event("assistant.message", { content: "First.\n\nSecond." }),
  ],
  grok: [
    { type: "system", content: "You are Grok" },
    { type: "user", content: [{ type: "text", text: "<user_info>\n</user_info>" }] },
    { type: "user", content: [{ type: "text", text: "<user_query>\nrun the tests\n</user_query>" }] },
    { type: "assistant", content: "Looking.", tool_calls: [{ name: "shell", arguments: JSON.stringify(command) }] },
    { type: "tool_result", content: "ok" },
    {
      type: "user",
      synthetic_reason: "system_reminder",
      content: [{ text: `<system-reminder>\n${mail}\n</system-reminder>` }],
    },
    { type: "assistant", content: "First.\n\nSecond." },
  ],
  qwen: [
    qwen.line("user", [{ text: "run the tests" }, { text: "<qwen:user-prompt-submit-context>\nthe rules" }]),
    qwen.model(
      "one",
      { text: "hm", thought: true },
      { text: "Looking." },
      { functionCall: { name: "shell", args: command } },
    ),
    qwen.line("tool_result", [{ functionResponse: { response: { output: "ok" } } }]),
    qwen.line("user", [{ text: `<cross_session_message>\n${withoutAngles(mail)}\n</cross_session_message>` }], {
      provenance: "system",
    }),
    qwen.model("two", { text: "First.\n\nSecond." }),
    { type: "system", subtype: "slash_command", systemPayload: { rawCommand: "/compress" } },
  ],
  pi: [
    pi.line("a", { role: "system", content: "You are an expert" }),
    pi.line("b", { role: "user", content: [{ type: "text", text: "run the tests" }] }),
    { type: "custom_message", content: "# Belay: messages from your team" },
    pi.model(
      "c",
      { type: "thinking", thinking: "hm" },
      { text: "Looking." },
      { type: "toolCall", name: "shell", arguments: command },
    ),
    pi.line("d", { role: "toolResult", content: [{ text: mail.replace("ana", "quoted") }, { text: mail }] }),
    pi.model("e", { type: "text", text: "First.\n\nSecond." }),
    { type: "compaction", id: "f", summary: "a summary" },
  ],
};

/** Adds a message, with a row for each part. */
export function addOpencodeMessage(db: Database, session: string, id: string, message: Json, parts: Json[]): void {
  db.run("REPLACE INTO message VALUES (?, ?, ?, ?)", [id, session, ms, JSON.stringify(message)]);
  for (const [index, part] of parts.entries())
    db.run("REPLACE INTO part VALUES (?, ?, ?, ?)", [`${id}-${index}`, id, ms, JSON.stringify(part)]);
}

function writeOpencode(db: Database, id: string): void {
  db.run(`CREATE TABLE session (id, tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, time_created, data)`);
  db.run("INSERT INTO session VALUES (?, 60, 10, 4, 120, 20), ('other', 1, 1, 1, 1, 1)", [id]);
  const said = (text: string) => ({ type: "text", text, time: { start: ms, end: ms } });
  const call = { type: "tool", tool: "shell", state: { status: "completed", input: command, output: `ok\n\n${mail}` } };
  addOpencodeMessage(db, id, "a", { role: "user" }, [said("run the tests"), { ...said("# Belay"), synthetic: true }]);
  addOpencodeMessage(db, id, "b", { role: "assistant" }, [{ type: "step-start" }, said("Looking."), call]);
  addOpencodeMessage(db, id, "c", { role: "assistant" }, [
    { type: "reasoning", text: "hm" },
    said("First."),
    said("Second."),
  ]);
  addOpencodeMessage(db, id, "d", { role: "assistant", mode: "compaction" }, [said("a summary")]);
  addOpencodeMessage(db, "other", "e", { role: "user" }, [said("another's prompt")]);
}

function writeHermes(db: Database, id: string): void {
  db.run(`CREATE TABLE sessions (id, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, timestamp, active, role, content, api_content, tool_calls)`);
  db.run("INSERT INTO sessions VALUES (?, 60, 14, 120, 20)", [id]);
  const calls = JSON.stringify([{ function: { name: "shell", arguments: JSON.stringify(command) } }]);
  for (const [session, active, role, content, sent = null, called = null] of [
    [id, 0, "user", "undone"],
    [id, 1, "user", "run the tests"],
    [id, 1, "assistant", "Looking.", null, calls],
    [id, 1, "tool", "ok"],
    [id, 1, "user", "", `\n\n${mail}`],
    [id, 1, "assistant", "First.\n\nSecond."],
    ["other", 1, "user", "another's prompt"],
  ] as Json[])
    db.run("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", [
      session,
      ms / 1000,
      active,
      role,
      content,
      sent,
      called,
    ]);
}

export function writeSample(host: HostName, path: string, id: string): void {
  mkdirSync(dirname(path), { recursive: true });
  if (host === "opencode" || host === "hermes") {
    using db = new Database(path);
    db.run("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL");
    (host === "opencode" ? writeOpencode : writeHermes)(db, id);
    return;
  }
  writeFileSync(path, jsonLines(samples[host]));
  if (host !== "grok") return;
  const usage = { inputTokens: 100, outputTokens: 7, cachedReadTokens: 60, cacheCreationTokens: 10 };
  const turns = ["one", "two"].map((prompt_id) => ({
    params: { update: { sessionUpdate: "turn_completed", prompt_id, usage } },
  }));
  writeFileSync(`${dirname(path)}/updates.jsonl`, jsonLines(turns));
}
