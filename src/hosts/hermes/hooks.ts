import * as v from "valibot";
import { readInput, Text } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

const Input = () =>
  v.object({
    extra: v.fallback(v.object({ user_message: Text, platform: Text, failed: v.optional(v.unknown()) }), {}),
  });

/** Until September 2026 its review of a turn, which nobody reads, also fired the hooks of a prompt. */
const reviewPrompt =
  /^Review the conversation above and (consider saving to memory|update (the skill library|two things))/;

export const hermesHooks: HookProfile = {
  events: {
    on_session_start: "start",
    pre_llm_call: "prompt",
    pre_tool_call: "tool",
    post_tool_call: "tool-end",
    pre_approval_request: "asking",
    post_approval_response: "answered",
    // Despite its name, it fires at the end of every turn.
    on_session_end: "halt",
    on_session_finalize: "end",
  },
  read(step, json) {
    const { extra } = v.parse(Input(), json);
    const { user_message: prompt, platform, failed } = extra;
    return {
      ...readInput(step, json),
      prompt,
      subagent: platform === "subagent" || reviewPrompt.test(prompt ?? ""),
      cause: failed === true ? "its turn failed" : undefined,
    };
  },
  sessionFolder: async (id) => (await import("./transcript.ts")).storedFolder(id),
  backgroundCalls: true,
  carries: ["prompt"],
  reply: (_event, _step, { text }) => ({ context: text }),
  editTools: ["write_file", "patch"],
  refuse: (_event, reason) => ({ decision: "block", reason }),
  showsMarkers: () => true,
  queueMs: 0,
};
