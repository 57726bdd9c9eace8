import { exists } from "../../runtime/files.ts";
import {
  countLines,
  enteredLines,
  type Fields,
  fields,
  parsed,
  sum,
  text,
  texts,
  timestampedItems,
} from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";

/** Codex gives the model these as the user's messages, though nobody typed them. */
const ownText = /^(<[a-z]+_[a-z_]+[ >]|<skill>|<\/?image\b|# AGENTS\.md instructions)/;

const hookPrompt = /^<hook_prompt [^>]*>(.*)<\/hook_prompt>$/s;

const entities: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&" };

function fromMessage(role: unknown, said: string): Part {
  if (role === "assistant") return { kind: "answer", text: said };
  const fromHook = hookPrompt.exec(said)?.[1]?.replace(/&\w+;/g, (entity) => entities[entity] ?? entity);
  return { kind: role === "user" && !ownText.test(said) ? "prompt" : "context", text: fromHook ?? said };
}

/** Events repeat the items that the model is sent, so only an error is taken from them. */
function partsOf(line: Fields): Part[] {
  const item = fields(line.payload);
  const type = text(item.type);
  if (type === "task_complete") return [{ kind: "failure", text: text(fields(item.error).message) }];
  if (line.type !== "response_item" || fields(line.metadata).compaction_output) return [];
  if (type === "message") return texts(item.content).map((said) => fromMessage(item.role, said));
  if (!type.endsWith("_call")) return [];
  const input = parsed(item.arguments) ?? item.arguments ?? item.input ?? item.action;
  return [{ kind: "call", tool: text(item.name) || type.slice(0, -"_call".length), input }];
}

export const codexTranscript: TranscriptReader = {
  // Codex compresses a conversation that has gone cold, and moves one that is archived.
  locate({ transcript }) {
    if (transcript === null) return null;
    const archived = transcript.replace(/\/sessions\/\d{4}\/\d\d\/\d\d\//, "/archived_sessions/");
    return [transcript, archived].flatMap((path) => [path, `${path}.zst`]).find(exists) ?? transcript;
  },

  items: timestampedItems(partsOf),

  count: (path, _id, last, hasTime) =>
    countLines(path, last, hasTime, '"token_usage_record"', ({ type, payload }) => {
      const { response_id, usage } = fields(payload);
      if (type !== "token_usage_record") return undefined;
      const { input_tokens, output_tokens, cached_input_tokens } = fields(usage);
      return [
        text(response_id),
        { input: sum(input_tokens), output: sum(output_tokens), cached: sum(cached_input_tokens) },
      ];
    }),

  entered: enteredLines(),
};
