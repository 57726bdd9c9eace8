import type { Json } from "../../../support/running.ts";
import { events, type Protocol } from "./protocol.ts";

export const anthropic: Protocol = {
  path: /\/messages$/,
  turns: (body) => body.messages,
  fromModel: (turn) => turn.role === "assistant",
  tools: (body) => (body.tools ?? []).map((tool: Json) => tool.name),
  respond(answer, id, body) {
    const usage = { input_tokens: 10, output_tokens: 5 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, usage };
    const isText = "text" in answer;
    const block = isText
      ? { type: "text", text: answer.text }
      : { type: "tool_use", id: `toolu_${id}`, name: answer.tool, input: answer.input };
    const stop_reason = isText ? "end_turn" : "tool_use";
    if (!body.stream) return Response.json({ ...message, content: [block], stop_reason });
    const delta = isText
      ? { type: "text_delta", text: answer.text }
      : { type: "input_json_delta", partial_json: JSON.stringify(answer.input) };
    return events([
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      {
        type: "content_block_start",
        index: 0,
        content_block: { ...block, ...(isText ? { text: "" } : { input: {} }) },
      },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
      { type: "message_stop" },
    ]);
  },
};
