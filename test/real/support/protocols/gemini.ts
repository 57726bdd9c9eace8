import type { Json } from "../../../support/running.ts";
import { events, type Protocol } from "./protocol.ts";

export const gemini: Protocol = {
  path: /:(streamG|g)enerateContent$/,
  turns: (body) => body.contents,
  fromModel: (turn) => turn.role === "model",
  tools: (body) =>
    (body.tools ?? []).flatMap((tool: Json) => tool.functionDeclarations ?? []).map(({ name }: Json) => name),
  respond(answers, _id, used, _body, path) {
    const { input, cached, output, thinking } = used;
    const parts = answers.map((part) =>
      "text" in part ? part : { functionCall: { name: part.tool, args: part.input } },
    );
    const result = {
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP", index: 0 }],
      usageMetadata: {
        promptTokenCount: input,
        cachedContentTokenCount: cached,
        candidatesTokenCount: output - thinking,
        thoughtsTokenCount: thinking,
        totalTokenCount: input + output,
      },
    };
    return path.includes(":stream") ? events([result]) : Response.json(result);
  },
};
