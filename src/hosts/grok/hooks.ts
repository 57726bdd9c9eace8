import * as v from "valibot";
import { exists } from "../../runtime/files.ts";
import { readInput, readToolInput, refine, Text, writeReply } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

const Input = () =>
  v.object({
    sessionId: Text,
    permissionMode: Text,
    toolName: Text,
    toolInput: v.optional(v.unknown()),
    notificationType: Text,
    subagentType: Text,
    reason: Text,
  });

export const grokHooks: HookProfile = {
  events: {
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    PreToolUse: "tool",
    PostToolUse: "tool-end",
    PostToolUseFailure: "tool-end",
    Notification: "asking",
    Stop: "turn-end",
    StopFailure: "halt",
    StopCancelled: "halt",
    PostCompact: "compacted",
    SessionEnd: "end",
  },
  read(step, json) {
    const common = readInput(step, json);
    const own = v.parse(Input(), json);
    // Stop also fires as the session closes, when nothing can be fed back.
    const closing = step === "turn-end" && (own.reason ?? "end_turn") !== "end_turn";
    const { command = common.command, input = common.call?.input } = readToolInput(own.toolInput);
    return {
      ...common,
      step: closing ? "halt" : common.step && refine(common.step, own.notificationType, undefined),
      session: own.sessionId ?? common.session,
      call: { ...common.call, tool: own.toolName ?? common.call?.tool, input },
      given: own.toolInput ?? common.given,
      command,
      reminder: own.notificationType !== undefined || common.reminder,
      subagent: own.subagentType !== undefined || common.subagent,
      unchecked: own.permissionMode ? own.permissionMode === "bypassPermissions" : common.unchecked,
    };
  },
  carries: ["tool-end", "turn-end"],
  reply: writeReply,
  editTools: ["write", "search_replace", "edit", "apply_patch"],
  refuse: (_event, reason) => ({ decision: "deny", reason }),
  prolongMax: 8,
  showsMarkers: ({ transcript }) => transcript !== null && exists(transcript),
  queueMs: 10_000,
  monitor: { lineCharactersMax: 500, batchCharactersMax: 3000, burst: 10, refillMs: 2000 },
};
