import type { Json } from "../../../support/running.ts";
import type { Protocol } from "./protocol.ts";

/** OpenAI's Chat Completions. */
export const chat: Protocol = {
  path: /\/chat\/completions$/,
  turns: (body) => body.messages,
  fromModel: (turn) => turn.role === "assistant",
  tools: (body) => (body.tools ?? []).map((tool: Json) => (tool.function ?? tool.custom).name),
  respond(parts, id, { input, cached, output, thinking }, body) {
    const usage = {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens_details: { reasoning_tokens: thinking },
    };
    const calls = parts
      .filter((part) => "tool" in part)
      .map(({ tool, input }, index) => ({
        index,
        id: `call_${id}_${index}`,
        type: "function",
        function: { name: tool, arguments: JSON.stringify(input) },
      }));
    const content = parts.flatMap((part) => ("text" in part ? [part.text] : [])).join("\n") || null;
    const message = { role: "assistant", content, ...(calls.length > 0 && { tool_calls: calls }) };
    const finish_reason = calls.length > 0 ? "tool_calls" : "stop";
    const head = { id: `chatcmpl-${id}`, created: Math.floor(Date.now() / 1000), model: body.model };
    if (!body.stream) {
      return Response.json({
        ...head,
        object: "chat.completion",
        choices: [{ index: 0, message, finish_reason }],
        usage,
      });
    }
    const chunks = [
      { choices: [{ index: 0, delta: message, finish_reason: null }] },
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      { choices: [], usage },
    ].map((chunk) => JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk }));
    const text = [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
    return new Response(text, { headers: { "content-type": "text/event-stream" } });
  },
};
