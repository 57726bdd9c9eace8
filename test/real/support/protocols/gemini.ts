import type { Json } from "../../../support/running.ts";
import { events, type Protocol } from "./protocol.ts";

export const gemini: Protocol = {
  path: /:(streamG|g)enerateContent$/,
  turns: (body) => body.contents,
  fromModel: (turn) => turn.role === "model",
  tools: (body) =>
    (body.tools ?? []).flatMap((tool: Json) => tool.functionDeclarations ?? []).map(({ name }: Json) => name),
  respond(answer, _id, _body, path) {
    const part = "text" in answer ? answer : { functionCall: { name: answer.tool, args: answer.input } };
    const result = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP", index: 0 }],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 },
    };
    return path.includes(":stream") ? events([result]) : Response.json(result);
  },
};
