import type { Json } from "../../../support/running.ts";

export type Answer = { text: string } | { tool: string; input: Json; namespace?: string };

/** What the response with this id reports. `input` includes `cached` and `stored`, and `output` includes `thinking`. */
export const usageOf = (id: number, padding = 0) => ({
  input: padding + 300 + 2 * id,
  cached: 200 + id,
  stored: 30,
  output: 9 + id,
  thinking: 4,
});

type Usage = ReturnType<typeof usageOf>;

/** One model API, as far as an agent CLI needs it. */
export interface Protocol {
  path: RegExp;
  /** The conversation, oldest first. */
  turns(body: Json): Json[];
  fromModel(turn: Json): boolean;
  tools(body: Json): string[];
  /** Several tool calls in one answer run side by side, where the host does that. */
  respond(parts: Answer[], id: number, usage: Usage, body: Json, path: string): Response;
}

/** Server-sent events, each named after its `type` if it has one. */
export function events(items: Json[]): Response {
  const text = items.map((item) => `${item.type ? `event: ${item.type}\n` : ""}data: ${JSON.stringify(item)}\n\n`);
  return new Response(text.join(""), { headers: { "content-type": "text/event-stream" } });
}
