import { env } from "../../env.ts";
import { readInput, writeRefusal, writeReply } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

export const qwenHooks: HookProfile = {
  events: {
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    PreToolUse: "tool",
    PostToolUse: "tool-end",
    PostToolUseFailure: "tool-end",
    PermissionRequest: "asking",
    Notification: "asking",
    Stop: "turn-end",
    StopFailure: "halt",
    SessionEnd: "end",
  },
  read(step, json) {
    const [common, { permission_mode: mode, prompt }] = [readInput(step, json), Object(json)];
    // Each tool's result is an empty prompt too. The notice of a request is not waited for, and can follow its answer.
    const isEcho = step === "prompt" ? prompt === "" : common.step === "asking" && common.reminder;
    return {
      ...common,
      step: isEcho ? undefined : common.step,
      // It asks first, and runs PreToolUse only then.
      answer: step === "tool" ? "allowed" : undefined,
      unchecked: typeof mode === "string" ? mode === "yolo" : undefined,
    };
  },
  carries: ["start", "prompt", "tool-end", "turn-end"],
  startIsInstructions: true,
  reply: writeReply,
  editTools: ["write_file", "edit", "notebook_edit"],
  refuse: writeRefusal,
  prolongMax: 8,
  showsMarkers: ({ transcript }) => transcript !== null,
  queueMs: 10_000,
  wake: {
    possible: () => env("QWEN_CODE_MESSAGING_SOCKET") !== undefined,
    // Qwen calls a Stop hook's text an error, and leaves it out of its transcript.
    preferred: true,
    load: async () => (await import("./wake.ts")).qwenWaker,
  },
};
