import * as v from "valibot";
import { readInput, Text, writeReply } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

const Input = () => v.object({ source: Text });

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
  read(step, json) {
    // On a resume the old history replaces what SessionStart added, and after /clear it is never added.
    const unread = step === "start" && (v.parse(Input(), json).source ?? "startup") !== "startup";
    return { ...readInput(step, json), unread };
  },
  carries: ["start", "prompt", "tool-end", "turn-end"],
  reply: writeReply,
  showsMarkers: ({ transcript }) => transcript !== null,
  queueMs: 10_000,
};
