import { readInput, writeRefusal, writeReply } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

export const codexHooks: HookProfile = {
  events: {
    SessionStart: "start",
    UserPromptSubmit: "prompt",
    PreToolUse: "tool",
    PostToolUse: "tool-end",
    PermissionRequest: "asking",
    Stop: "turn-end",
    SessionEnd: "end",
  },
  read: readInput,
  carries: ["start", "prompt", "tool-end", "turn-end"],
  reply: writeReply,
  editTools: ["apply_patch"],
  refuse: writeRefusal,
  startsAtPrompt: true,
  daemonByDefault: true,
  showsMarkers: () => true,
  // Without its daemon, Codex looks at the queue only every ten seconds.
  queueMs: 30_000,
  wake: { possible: () => true, load: async () => (await import("./wake.ts")).codexWaker },
};
