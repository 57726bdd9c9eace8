import {
  countLines,
  enteredLines,
  type Fields,
  fields,
  list,
  sum,
  text,
  texts,
  timestampedItems,
} from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";

const asContext = (said: string): Part => ({ kind: "context", text: said });

function partsOf(line: Fields): Part[] {
  if (line.type === "custom_message") return texts(line.content).map(asContext);
  const { role, content, stopReason, errorMessage } = fields(line.message);
  if (role === "user") return texts(content).map((said) => ({ kind: "prompt", text: said }));
  // The extension puts mail after a tool's output, which may itself quote older mail.
  if (role === "toolResult") return texts(content).slice(1).map(asContext);
  if (role !== "assistant") return [];
  const parts = list(content).map(
    (block): Part =>
      block.type === "toolCall"
        ? { kind: "call", tool: text(block.name), input: block.arguments }
        : { kind: "answer", text: text(block.text) },
  );
  return stopReason === "error" ? [...parts, { kind: "failure", text: text(errorMessage) }] : parts;
}

export const piTranscript: TranscriptReader = {
  locate: ({ transcript }) => transcript,

  items: timestampedItems(partsOf),

  // A summary and the warming of a cache have their usage outside any message.
  count: (path, _id, last, hasTime) =>
    countLines(path, last, hasTime, '"usage":', ({ id, message, usage = fields(message).usage }) => {
      const { input, output, cacheRead, cacheWrite } = fields(usage);
      const tokens = { input: sum(input, cacheRead, cacheWrite), output: sum(output), cached: sum(cacheRead) };
      return usage ? [text(id), tokens] : undefined;
    }),

  entered: enteredLines(),
};
