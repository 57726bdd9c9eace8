import { orUndefined } from "../../errors.ts";
import { exists, nodeFs } from "../../runtime/files.ts";
import {
  countLines,
  enteredLines,
  type Fields,
  fields,
  jsonFromEnd,
  list,
  sum,
  text,
  texts,
} from "../transcript-parts.ts";
import type { Part, TranscriptReader } from "../transcript-profile.ts";

/** A hook's text comes last, with its angle brackets as entities. */
function fromHook(said: string): Part {
  const start = said.lastIndexOf("<hook_context>");
  const added = start < 0 ? "" : said.slice(start).replace(/<\/?hook_context>/g, "");
  return { kind: "context", text: added.replaceAll("&lt;", "<").replaceAll("&gt;", ">") };
}

function partsOf({ type, content, toolCalls }: Fields): Part[] {
  if (type === "error") return [{ kind: "failure", text: texts(content).join("") }];
  if (type === "gemini") {
    const calls = list(toolCalls).map(({ name, args }): Part => ({ kind: "call", tool: text(name), input: args }));
    return [{ kind: "answer", text: texts(content).join("") }, ...calls];
  }
  if (type !== "user") return [];
  const results = list(content).map(({ functionResponse }) => fields(fields(functionResponse).response));
  return [
    ...texts(content).map(
      (said): Part => (/^<(hook|session)_context>/.test(said) ? fromHook(said) : { kind: "prompt", text: said }),
    ),
    ...results.map(({ output, error }) => fromHook(text(output) || text(error))),
  ];
}

/** The patch that removes what was compressed has no time of its own, but follows the summary, which has. */
export function compressedSince(path: string, atMs: number): boolean {
  let removed = false;
  for (const { json } of jsonFromEnd(path)) {
    removed ||= list(fields(json.$patch).removeIds).length > 0;
    if (!json.timestamp) continue;
    if (Date.parse(text(json.timestamp)) < atMs) return false;
    if (removed) return true;
  }
  return false;
}

export const geminiTranscript: TranscriptReader = {
  // Until its first prompt, a resumed Gemini names a new file that it has deleted. Each name ends with the id's start.
  locate({ id, transcript }) {
    if (transcript === null || exists(transcript)) return transcript;
    const folder = transcript.replace(/[^/]*$/, "");
    const names = orUndefined(() => nodeFs().readdirSync(folder)) ?? [];
    const newest = names.sort().findLast((name) => name.endsWith(`-${id.slice(0, 8)}.jsonl`));
    return newest ? folder + newest : transcript;
  },

  *items(path) {
    // A message is written again whenever it changes.
    const later = new Set<string>();
    // Compression writes copies of what it keeps, and then a patch. Any other message has a `$set` after it, or a model.
    let copying = false;
    for (const { json, start } of jsonFromEnd(path)) {
      if (json.$patch || json.$set) copying = Boolean(json.$patch);
      const id = text(json.id);
      const isRepeat = later.has(id) || (copying && !json.model);
      if (id) later.add(id);
      yield { id: id || start, at: text(json.timestamp), parts: isRepeat ? [] : partsOf(json) };
    }
  },

  count: (path, _id, last, hasTime) =>
    countLines(path, last, hasTime, '"tokens":', ({ id, type, tokens }) => {
      if (type !== "gemini" || !tokens) return undefined;
      const { input, tool, output, thoughts, cached } = fields(tokens);
      return [text(id), { input: sum(input, tool), output: sum(output, thoughts), cached: sum(cached) }];
    }),

  entered: enteredLines(),
};
