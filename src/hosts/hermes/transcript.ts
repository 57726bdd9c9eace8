import { orUndefined } from "../../errors.ts";
import { hostFolder } from "../folder.ts";
import { type Fields, fields, list, openHostStore, pageRows, parsed, sum, text } from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";

/** Hermes gives its hooks the folder of their profile in the variable. */
const ownStore = () => `${hostFolder("HERMES_HOME", ".hermes")}/state.db`;

/** Undefined if the store is missing, locked, or too old to have that column. */
const rowsOf = (path: string, sql: string, session: string) =>
  orUndefined(() => {
    using store = openHostStore(path);
    return store.all(sql, session);
  });

export function storedFolder(session: string): string | undefined {
  const folder = text(rowsOf(ownStore(), "SELECT cwd FROM sessions WHERE id = ?", session)?.[0]?.cwd);
  return folder.startsWith("/") ? folder : undefined;
}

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
  locate: ({ transcript }) => transcript ?? ownStore(),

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

  entered(path, wanted, from, session) {
    // Mail goes only with a prompt, so the latest have all that is still awaited.
    const latest = `SELECT * FROM messages WHERE session_id = ? AND role = 'user' ORDER BY id DESC LIMIT ${pageRows}`;
    const rows = (path && rowsOf(path, latest, session)) || [];
    const lines = rows.map((row) => text(row.api_content) || text(row.content)).filter((line) => line.includes(wanted));
    // Older versions, and some providers, keep only what was typed.
    return { lines, next: from, blind: !rows.some((row) => row.api_content) };
  },
};
