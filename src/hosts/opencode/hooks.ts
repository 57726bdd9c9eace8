import * as v from "valibot";
import { readInput, Text } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";

const Input = () => v.object({ shown: Text, error: Text, reply: Text });

/** OpenCode has no command hooks: `belay.plugin.js` makes these calls, with Claude's fields. */
export const opencodeHooks: HookProfile = {
  events: {
    load: "start",
    "chat.message": "prompt",
    "tool.execute.before": "tool",
    "tool.execute.after": "tool-end",
    "permission.asked": "asking",
    "permission.replied": "answered",
    "session.idle": "turn-end",
    "session.error": "halt",
    "session.compacted": "compacted",
    "screen.leave": "leave",
    "screen.enter": "start",
    dispose: "end",
  },
  read(step, json) {
    const [common, { shown, error, reply }] = [readInput(step, json), v.parse(Input(), json)];
    const answer = reply === undefined ? undefined : reply === "reject" ? "refused" : "allowed";
    // A released plugin reports Esc as an error.
    return { ...common, shown, answer, cause: error === "MessageAbortedError" ? undefined : common.cause };
  },
  carries: ["prompt", "tool-end", "turn-end"],
  reply: (_event, _step, reply) => reply,
  editTools: ["write", "edit", "multiedit", "apply_patch", "patch"],
  refuse: (_event, refusal) => ({ refusal }),
  concurrent: true,
  awaitsEnd: true,
  showsMarkers: () => true,
  queueMs: 10_000,
  wake: { possible: () => true, byPlugin: true, load: async () => (await import("../plugin-wake.ts")).pluginWaker },
};
