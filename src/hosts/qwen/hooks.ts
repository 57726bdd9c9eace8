import { env } from "../../env.ts";
import { readInput, writeRefusal, writeReplyWithoutAngles } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

export const qwenHooks: HookProfile = {
  // Not Notification: Qwen does not wait for it, so its word that a turn is over can come in the next.
  events: {
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    PreToolUse: "tool",
    PostToolUse: "tool-end",
    PostToolUseFailure: "tool-end",
    PermissionRequest: "asking",
    Stop: "turn-end",
    StopFailure: "halt",
    SessionEnd: "end",
  },
  read(step, json) {
    const [common, { permission_mode: mode, prompt }] = [readInput(step, json), Object(json)];
    return {
      ...common,
      // Each tool's result is an empty prompt too.
      step: step === "prompt" && prompt === "" ? undefined : common.step,
      // It asks first, and runs PreToolUse only then.
      answer: step === "tool" ? "allowed" : undefined,
      // A call has the mode of whoever makes it, and the agent that keeps its memory is never checked.
      unchecked: typeof mode === "string" && !common.call?.tool ? mode === "yolo" : undefined,
    };
  },
  // That agent starts after a turn, with nothing to tell its calls from the session's.
  backgroundCalls: true,
  carries: ["start", "prompt", "tool-end", "turn-end"],
  startIsInstructions: true,
  reply: writeReplyWithoutAngles,
  editTools: ["write_file", "edit", "notebook_edit"],
  refuse: writeRefusal,
  // A rule for `belay send *` would also allow `$(…)`, a redirection, and `PATH=…` in front.
  approval: {
    event: "PermissionRequest",
    async reply({ call, command = "" }) {
      if (call?.tool !== "run_shell_command" || !(await import("../approved-script.ts")).isApproved(command)) return;
      return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
    },
  },
  prolongMax: 8,
  // It leaves this hook to a process that can outlive it.
  relay: / hook qwen StopFailure"\] /,
  showsMarkers: ({ transcript }) => transcript !== null,
  queueMs: 10_000,
  writesLate: true,
  wake: {
    possible: () => env("QWEN_CODE_MESSAGING_SOCKET") !== undefined,
    // Qwen calls a Stop hook's text an error, and leaves it out of its transcript.
    preferred: true,
    load: async () => (await import("./wake.ts")).qwenWaker,
  },
};
