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

/** Claude keeps these as the user's messages, though nobody typed them. */
const ownTag = /^\s*<(local-command-|bash-std|task-notification>|system-reminder>)/;

const inTag = (tag: string, said: string) => said.split(`<${tag}>`)[1]?.split(`</${tag}>`)[0];

function fromUser(said: string): Part {
  if (ownTag.test(said)) return { kind: "context", text: said };
  if (said.startsWith("<bash-input>")) return { kind: "prompt", text: `!${inTag("bash-input", said)}` };
  const command = said.startsWith("<command-") && inTag("command-name", said);
  return { kind: "prompt", text: command ? `${command} ${inTag("command-args", said) ?? ""}` : said };
}

const asContext = (said: string): Part => ({ kind: "context", text: said });

function partsOf(line: Fields): Part[] {
  const [{ content }, attachment] = [fields(line.message), fields(line.attachment)];
  if (line.isSidechain || line.isCompactSummary) return [];
  if (attachment.type === "hook_additional_context") return texts(attachment.content).map(asContext);
  // What came while it was busy.
  if (attachment.type === "queued_command") return texts(attachment.prompt).map(fromUser);
  if (line.type === "user") return texts(content).map(line.isMeta ? asContext : fromUser);
  if (line.type !== "assistant") return [];
  return list(content).map((block) =>
    text(block.type).endsWith("tool_use")
      ? { kind: "call", tool: text(block.name), input: block.input }
      : { kind: line.isApiErrorMessage ? "failure" : "answer", text: text(block.text) },
  );
}

export const claudeTranscript: TranscriptReader = {
  locate: ({ transcript }) => transcript,

  items: timestampedItems(partsOf),

  // Each block of a response has a line of its own, which repeats the whole usage.
  count: (path, _id, last, hasTime) =>
    countLines(path, last, hasTime, '"usage":', ({ type, message }) => {
      const { id, usage } = fields(message);
      if (type !== "assistant" || !usage) return undefined;
      const {
        input_tokens,
        output_tokens,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: stored,
      } = fields(usage);
      return [text(id), { input: sum(input_tokens, cached, stored), output: sum(output_tokens), cached: sum(cached) }];
    }),

  entered: enteredLines((line) => !line.includes('"type":"queue-operation"')),
};
