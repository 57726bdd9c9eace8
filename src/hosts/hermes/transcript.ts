import { hostFolder } from "../folder.ts";
import { type Fields, fields, list, openHostStore, pageRows, parsed, sum, text } from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";

function partsOf({ role, active, content, api_content, tool_calls }: Fields): Part[] {
  // Undone, or compacted: what a compaction keeps is stored anew.
  if (active === 0) return [];
  const said = text(content);
  // What was sent is the prompt with the hooks' text after it.
  if (role === "user")
    return [
      { kind: "prompt", text: said },
      { kind: "context", text: text(api_content).replace(said, "") },
    ];
  if (role !== "assistant") return [];
  const calls = list(parsed(tool_calls))
    .map((call) => fields(call.function ?? call))
    .map((call): Part => ({ kind: "call", tool: text(call.name), input: parsed(call.arguments) }));
  return [{ kind: "answer", text: said }, ...calls];
}

export const hermesTranscript: TranscriptReader = {
  locate: ({ transcript }) => transcript ?? `${hostFolder("HERMES_HOME", ".hermes")}/state.db`,

  *items(path, session) {
    using store = openHostStore(path);
    const page = `SELECT * FROM messages WHERE session_id = ? AND id < ? ORDER BY id DESC LIMIT ${pageRows}`;
    const before = (id: unknown) => store.all(page, session, sum(id));
    for (let rows = before(Number.MAX_SAFE_INTEGER); rows.length > 0; rows = before(rows.at(-1)?.id)) {
      for (const row of rows) yield { id: sum(row.id), at: Number(row.timestamp) * 1000, parts: partsOf(row) };
    }
  },

  count(path, session) {
    using store = openHostStore(path);
    const [row = {}] = store.all("SELECT * FROM sessions WHERE id = ?", session);
    const [input, output] = [
      sum(row.input_tokens, row.cache_read_tokens, row.cache_write_tokens),
      sum(row.output_tokens),
    ];
    return { tokens: input + output > 0 ? { input, output, cached: sum(row.cache_read_tokens) } : null };
  },
};
