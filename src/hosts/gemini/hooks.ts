import * as v from "valibot";
import { readInput, readToolInput, Text, writeReplyWithoutAngles } from "../hook-format.ts";
import type { HookInput, HookProfile } from "../hook-profile.ts";

const Input = () => v.object({ source: Text });

/** Gemini's only word of a request is a notification, whose details say what it is about, but not by which tool. */
function requestIn(json: unknown): Partial<HookInput> {
  const { type, title, ...details } = Object(Object(json).details);
  if (typeof type !== "string") return {};
  if (type === "ask_user") return { call: { question: true }, reminder: false };
  const { input, detail = input } = readToolInput(details, true);
  return { call: { tool: type === "exec" ? "run_shell_command" : undefined, input, detail }, reminder: false };
}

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
    return { ...readInput(step, json), unread, ...(step === "asking" && requestIn(json)) };
  },
  // PreCompress fires before every request to the model, whether or not anything is then compressed.
  compactedSince: async (path, atMs) => (await import("./transcript.ts")).compressedSince(path, atMs),
  carries: ["start", "prompt", "tool-end", "turn-end"],
  reply: writeReplyWithoutAngles,
  editTools: ["write_file", "replace"],
  refuse: (_event, reason) => ({ decision: "deny", reason }),
  showsMarkers: ({ transcript }) => transcript !== null,
  queueMs: 10_000,
};
