import { countLines, enteredLines, type Fields, fields, jsonFromEnd, list, sum, text } from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";
import { copilotHome } from "./home.ts";

/** What a hook has added, which comes after `lead`. */
function added(whole: unknown, lead: string): Part {
  const at = text(whole).lastIndexOf(lead);
  return { kind: "context", text: at < 0 ? "" : text(whole).slice(at + lead.length) };
}

function partsOf({ type, data, agentId }: Fields): Part[] {
  const { content, transformedContent, source, toolRequests, result, error, message } = fields(data);
  if (agentId) return [];
  if (type === "session.error") return [{ kind: "failure", text: text(message) }];
  if (type === "user.message") {
    const context = added(transformedContent, "<system_reminder>");
    return [{ kind: source ? "context" : "prompt", text: text(content) }, context];
  }
  if (type === "tool.execution_complete")
    return [added(fields(result).content ?? fields(error).message, "Additional guidance from postToolUse")];
  if (type !== "assistant.message") return [];
  const calls = list(toolRequests).map(
    (call): Part => ({ kind: "call", tool: text(call.name), input: call.arguments }),
  );
  return [{ kind: "answer", text: text(content) }, ...calls];
}

export const copilotTranscript: TranscriptReader = {
  locate: ({ id, transcript }) => transcript ?? `${copilotHome()}/session-state/${id}/events.jsonl`,

  *items(path) {
    for (const { json, start } of jsonFromEnd(path))
      yield { id: text(json.id) || start, at: text(json.timestamp), parts: partsOf(json) };
  },

  count: (path, _id, last, hasTime) =>
    countLines(path, last, hasTime, '"session.usage_record"', ({ id, type, data }) => {
      if (type !== "session.usage_record") return undefined;
      const { inputTokens, outputTokens, cacheReadTokens } = fields(fields(data).usage);
      return [text(id), { input: sum(inputTokens), output: sum(outputTokens), cached: sum(cacheReadTokens) }];
    }),

  // It also writes down what each hook printed, whether or not it then uses that, and what it only shows.
  entered: enteredLines((line) => !/^\{"type":"(hook\.|session\.info")/.test(line)),
};
