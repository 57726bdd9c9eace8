import {
  countLines,
  enteredLines,
  type Fields,
  fields,
  jsonFromEnd,
  list,
  parsed,
  sum,
  text,
  texts,
} from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";
import { beside, historyBeside, sessionsFolder } from "./sessions.ts";

function fromUser(said: string, synthetic: boolean): Part {
  const typed = said.split("<user_query>")[1]?.split("</user_query>")[0];
  if (typed !== undefined) return { kind: "prompt", text: typed };
  return { kind: synthetic || /^\s*<[a-z]+[-_]/.test(said) ? "context" : "prompt", text: said };
}

function partsOf({ type, content, tool_calls, synthetic_reason: reason }: Fields): Part[] {
  if (type === "user" && reason !== "compaction_meta")
    return texts(content).map((said) => fromUser(said, Boolean(reason) && reason !== "interjection"));
  if (type !== "assistant") return [];
  const calls = list(tool_calls).map(
    (call): Part => ({ kind: "call", tool: text(call.name), input: parsed(call.arguments) }),
  );
  return [{ kind: "answer", text: text(content) }, ...calls];
}

/** `chat_history.jsonl` has all that the model is sent, with no times. `updates.jsonl` has each turn's usage. */
export const grokTranscript: TranscriptReader = {
  locate: ({ id, cwd, transcript }) => historyBeside(transcript ?? `${sessionsFolder(cwd)}/${id}/`),

  *items(path) {
    for (const { json, start } of jsonFromEnd(path)) yield { id: start, parts: partsOf(json) };
  },

  count: (path, _id, last, hasTime) =>
    countLines(beside(path, "updates.jsonl"), last, hasTime, '"turn_completed"', ({ params }) => {
      const { sessionUpdate, prompt_id, usage } = fields(fields(params).update);
      if (sessionUpdate !== "turn_completed" || !usage) return undefined;
      const { inputTokens, outputTokens, cachedReadTokens } = fields(usage);
      return [text(prompt_id), { input: sum(inputTokens), output: sum(outputTokens), cached: sum(cachedReadTokens) }];
    }),

  entered: enteredLines(),
};
