import { env } from "../../env.ts";
import { hostFolder } from "../folder.ts";
import { type Fields, fields, openHostStore, pageRows, parsed, sum, text } from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";

function partsOf({ role }: Fields, part: Fields): Part[] {
  const { status, input, output } = fields(part.state);
  if (part.type === "tool" && status !== "pending") {
    // The plugin puts mail after a tool's output.
    const mail = /\[belay receipt \w+\]$/.test(text(output).slice(-100)) ? text(output) : "";
    return [
      { kind: "call", tool: text(part.tool), input },
      { kind: "context", text: mail },
    ];
  }
  if (part.type !== "text") return [];
  if (role === "user") return [{ kind: part.synthetic ? "context" : "prompt", text: text(part.text) }];
  const isStreaming = part.time && !fields(part.time).end;
  return isStreaming ? [] : [{ kind: "answer", text: text(part.text) }];
}

function failureOf({ error }: Fields): Part[] {
  const { name, data } = fields(error);
  return name === "MessageAbortedError" ? [] : [{ kind: "failure", text: text(fields(data).message) }];
}

/** Receipts come from the plugin, which sees each part as it is stored. */
export const opencodeTranscript: TranscriptReader = {
  locate: ({ transcript }) =>
    transcript ??
    process
      .getBuiltinModule("node:path")
      .resolve(hostFolder("XDG_DATA_HOME", ".local/share"), "opencode", env("OPENCODE_DB") ?? "opencode.db"),

  *items(path, session) {
    using store = openHostStore(path);
    const page = `SELECT id, time_created AS at, data FROM message WHERE session_id = ? AND (time_created, id) < (?, ?)
      ORDER BY time_created DESC, id DESC LIMIT ${pageRows}`;
    const before = ({ at, id }: Fields) => store.all(page, session, sum(at), text(id));
    for (let rows = before({ at: Number.MAX_SAFE_INTEGER }); rows.length > 0; rows = before(fields(rows.at(-1)))) {
      for (const row of rows) {
        const message = fields(parsed(row.data));
        if (message.mode === "compaction") continue;
        yield { id: text(row.id), at: sum(row.at), parts: failureOf(message) };
        const parts = store.all(
          "SELECT id, time_created AS at, data FROM part WHERE message_id = ? ORDER BY id DESC",
          text(row.id),
        );
        for (const { id, at, data } of parts)
          yield { id: text(id), at: sum(at), parts: partsOf(message, fields(parsed(data))) };
      }
    }
  },

  count(path, session) {
    using store = openHostStore(path);
    const [row = {}] = store.all("SELECT * FROM session WHERE id = ?", session);
    const input = sum(row.tokens_input, row.tokens_cache_read, row.tokens_cache_write);
    const output = sum(row.tokens_output, row.tokens_reasoning);
    return { tokens: input + output > 0 ? { input, output, cached: sum(row.tokens_cache_read) } : null };
  },
};
