import { readInput } from "../hook-format.ts";
import type { HookProfile } from "../hook-profile.ts";
import { limitWords } from "../screen-parts.ts";
import { keepCommandLine } from "./command-line.ts";

/** Pi has no command hooks: `belay.plugin.js` makes these calls, with Claude's fields. */
export const piHooks: HookProfile = {
  events: {
    load: "start",
    session_start: "start",
    before_agent_start: "prompt",
    tool_call: "tool",
    tool_result: "tool-end",
    agent_before_settle: "turn-end",
    agent_settled: "halt",
    session_compact: "compacted",
    session_shutdown: "end",
  },
  introduce: keepCommandLine,
  read(step, json) {
    const common = { ...readInput(step, json), automatic: Object(json).automatic === true };
    // The extension loads before there is a session.
    if (step === "start" && !common.session) return { step: undefined };
    return limitWords.test(common.cause ?? "") ? { ...common, step: "limit" } : common;
  },
  carries: ["prompt", "tool-end", "turn-end"],
  reply: (_event, _step, reply) => reply,
  editTools: ["write", "edit"],
  refuse: (_event, refusal) => ({ refusal }),
  awaitsEnd: true,
  showsMarkers: ({ transcript }) => transcript !== null,
  queueMs: 10_000,
  wake: { possible: () => true, byPlugin: true, load: async () => (await import("../plugin-wake.ts")).pluginWaker },
};
