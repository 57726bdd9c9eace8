import { readInput, writeReply } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

export const geminiHooks: HookProfile = {
  events: {
    SessionStart: "start",
    BeforeAgent: "prompt",
    BeforeTool: "tool",
    AfterTool: "tool-end",
    Notification: "asking",
    AfterAgent: "turn-end",
    SessionEnd: "end",
  },
  read: readInput,
  // On a resume, the old history replaces what SessionStart added.
  carries: ["prompt", "tool-end", "turn-end"],
  reply: writeReply,
  showsMarkers: ({ transcript }) => transcript !== null,
  queueMs: 10_000,
};
