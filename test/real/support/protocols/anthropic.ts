import type { Json } from "../../../support/running.ts";
import { events, type Protocol } from "./protocol.ts";

export const anthropic: Protocol = {
  path: /\/messages$/,
  turns: (body) => body.messages,
  fromModel: (turn) => turn.role === "assistant",
  tools: (body) => (body.tools ?? []).map((tool: Json) => tool.name),
  respond(parts, id, used, body) {
    const { input, cached, stored, output } = used;
    const usage = {
      input_tokens: input - cached - stored,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: stored,
      output_tokens: output,
    };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, usage };
    const content = parts.map((part, index) =>
      "text" in part
        ? { type: "text", text: part.text }
        : { type: "tool_use", id: `toolu_${id}_${index}`, name: part.tool, input: part.input },
    );
    const stop_reason = parts.every((part) => "text" in part) ? "end_turn" : "tool_use";
    if (!body.stream) return Response.json({ ...message, content, stop_reason });
    return events([
      {
        type: "message_start",
        message: { ...message, usage: { ...usage, output_tokens: 1 }, content: [], stop_reason: null },
      },
      ...content.flatMap((block, index) => {
        const [empty, delta] =
          block.type === "text"
            ? [{ text: "" }, { type: "text_delta", text: block.text }]
            : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
        return [
          { type: "content_block_start", index, content_block: { ...block, ...empty } },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ];
      }),
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
      { type: "message_stop" },
    ]);
  },
};
