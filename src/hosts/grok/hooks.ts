import * as v from "valibot";
import { exists } from "../../runtime/files.ts";
import { readInput, Text, writeReply } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";
import { historyBeside } from "./sessions.ts";

const Input = () => v.object({ subagentType: Text, reason: Text });

/** Its input is Claude's in camel case. Only some fields come in both spellings. */
function inSnakeCase(json: unknown): unknown {
  const snake = (name: string) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return Object.fromEntries(Object.entries(Object(json)).map(([name, value]) => [snake(name), value]));
}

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
    const own = v.parse(Input(), json);
    const common = readInput(step, inSnakeCase(json));
    // Stop also fires as the session closes, when nothing can be fed back.
    const closing = step === "turn-end" && (own.reason ?? "end_turn") !== "end_turn";
    return {
      ...common,
      step: closing ? "halt" : common.step,
      transcript: common.transcript && historyBeside(common.transcript),
      automatic: /^\s*<(monitor-event|system-reminder)\b/.test(common.prompt ?? ""),
      subagent: own.subagentType !== undefined || common.subagent,
      // The model's and the program's versions follow.
      cause: common.cause?.split("\n")[0],
    };
  },
  carries: ["tool-end", "turn-end"],
  reply: writeReply,
  editTools: ["write", "search_replace", "hashline_edit", "edit", "apply_patch"],
  refuse: (_event, reason) => ({ decision: "deny", reason }),
  prolongMax: 8,
  showsMarkers: ({ transcript }) => transcript !== null && exists(transcript),
  queueMs: 10_000,
  monitor: { lineCharactersMax: 500, batchCharactersMax: 3000, burst: 10, refillMs: 2000 },
};
