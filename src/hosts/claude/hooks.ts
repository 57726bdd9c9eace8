import { env } from "../../env.ts";
import { readInput, writeRefusal, writeReply } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";
import { borrower } from "./borrowers.ts";

export const claudeHooks: HookProfile = {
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
  read: readInput,
  carries: ["start", "prompt", "tool-end", "turn-end"],
  reply: writeReply,
  editTools: ["Write", "Edit", "MultiEdit", "NotebookEdit"],
  refuse: writeRefusal,
  prolongMax: 8,
  borrower,
  showsMarkers: () => true,
  queueMs: 10_000,
  wake: {
    possible: () => env("CLAUDE_CODE_MESSAGING_SOCKET") !== undefined,
    // Claude calls a Stop hook's text a problem, and gives it to the model twice.
    preferred: true,
    background: () =>
      env("CLAUDE_CODE_ENTRYPOINT") === "cli" ? { async: true, asyncTimeout: 2 ** 31 - 1 } : undefined,
    load: async () => (await import("./wake.ts")).claudeWaker,
  },
  monitor: {
    lineCharactersMax: 500,
    batchCharactersMax: 3000,
    burst: 10,
    refillMs: 2000,
    wrongOutput: { kind: "file", hint: "start it with the Monitor tool, not with Bash, and with no redirection" },
  },
};
