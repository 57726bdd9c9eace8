import type { Json } from "../../../support/running.ts";
import { events, type Protocol } from "./protocol.ts";

/** OpenAI's Responses API. */
export const responses: Protocol = {
  path: /\/responses$/,
  turns: (body) => body.input,
  fromModel: (turn) => turn.role === "assistant" || /^(function|custom_tool)_call$/.test(turn.type),
  tools: (body) => (body.tools ?? []).map((tool: Json) => tool.name ?? tool.type),
  respond(parts, id, used) {
    const items = parts.map((answer, index) =>
      "text" in answer
        ? { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: answer.text }] }
        : {
            call_id: `call_${id}_${index}`,
            name: answer.tool,
            namespace: answer.namespace,
            // A patch is plain text.
            ...(typeof answer.input === "string"
              ? { type: "custom_tool_call", input: answer.input }
              : { type: "function_call", arguments: JSON.stringify(answer.input) }),
          },
    );
    const { input, cached, output, thinking } = used;
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: thinking },
      total_tokens: input + output,
    };
    return events([
      { type: "response.created", response: { id: `resp_${id}` } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ]);
  },
};
