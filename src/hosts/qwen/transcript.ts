import {
  countLines,
  enteredLines,
  type Fields,
  fields,
  jsonFromEnd,
  list,
  sum,
  text,
  timestampedItems,
} from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";

const asContext = (said: string): Part => ({ kind: "context", text: said });

function fromModel({ text: said, thought, functionCall }: Fields): Part {
  const { name, args } = fields(functionCall);
  if (functionCall) return { kind: "call", tool: text(name), input: args };
  return { kind: "answer", text: thought ? "" : text(said) };
}

function partsOf({ type, provenance, message, isSidechain }: Fields): Part[] {
  const parts = isSidechain ? [] : list(fields(message).parts);
  // A Stop hook's text is not recorded, and without a part in its place two answers would read as one.
  if (type === "assistant") return [asContext("what it answers"), ...parts.map(fromModel)];
  return parts.map(({ text: said, functionResponse }) => {
    const { output, error } = fields(fields(functionResponse).response);
    // A hook's text follows the tool's output, which may quote older mail.
    const result = text(output) || text(error);
    if (functionResponse) return asContext(/\[belay receipt \w+\]$/.test(result.slice(-100)) ? result : "");
    const isTyped = provenance !== "system" && !text(said).startsWith("<qwen:");
    return isTyped ? { kind: "prompt", text: text(said) } : asContext(text(said));
  });
}

/** Whether the last thing in the conversation is one that the model has yet to answer. */
export function awaitsModel(path: string): boolean {
  for (const { json } of jsonFromEnd(path)) if (json.message) return json.type !== "assistant";
  return false;
}

export const qwenTranscript: TranscriptReader = {
  locate: ({ transcript }) => transcript,

  items: timestampedItems(partsOf),

  count: (path, _id, last, hasTime) =>
    countLines(path, last, hasTime, '"usageMetadata":', ({ uuid, type, usageMetadata }) => {
      if (type !== "assistant" || !usageMetadata) return undefined;
      const { promptTokenCount, totalTokenCount, cachedContentTokenCount } = fields(usageMetadata);
      // Providers differ in whether the answer's own count includes its reasoning.
      const [input, cached] = [sum(promptTokenCount), sum(cachedContentTokenCount)];
      return [text(uuid), { input, output: sum(sum(totalTokenCount) - input), cached }];
    }),

  entered: enteredLines(),
};
