import * as v from "valibot";
import { env } from "../../env.ts";
import { readInput, readToolInput, Text } from "../hook-format.ts";
import type { HookInput, HookProfile, Step } from "../hook-profile.ts";

const Input = () => v.object({ sessionId: Text, agentId: Text, toolName: Text, message: Text });

/** With the names that other hosts give them. A patch comes as bare text. */
function argumentsIn(json: unknown): unknown {
  const { toolName, toolInput, toolArgs = toolInput } = Object(json);
  if (typeof toolArgs === "string") return { patch: toolArgs };
  if (toolName === "ask_user") return { questions: [{ question: toolArgs?.message }] };
  return toolArgs && { file_path: toolArgs.path, ...toolArgs };
}

/**
 * Only a notification says that a dialog is open, and only in words. One about a path or an address is left unnamed,
 * since the same call then asks again.
 */
function requestIn(message = ""): Partial<HookInput> {
  if (message === "Information requested") return { call: { question: true }, reminder: false };
  const [, action, command] = /^(Run command|(?:Edit|Create) file): (.+)$/s.exec(message) ?? [];
  if (!action) return {};
  const { input, detail = input } = readToolInput({ command }, true);
  return { call: { tool: action === "Run command" ? "bash" : undefined, input, detail }, reminder: false };
}

function read(step: Step, json: unknown): HookInput {
  const { sessionId, agentId, toolName, message } = v.parse(Input(), json);
  const renamed = { session_id: sessionId, agent_id: agentId, tool_name: toolName, tool_input: argumentsIn(json) };
  const common = readInput(step, { ...Object(json), ...renamed });
  const allowsAll = /^(true|1|yes|on|y)$/i.test(env("COPILOT_ALLOW_ALL")?.trim() ?? "");
  const { unchecked, error } = Object(json);
  return {
    ...common,
    unchecked: allowsAll || (typeof unchecked === "boolean" ? unchecked : undefined),
    // What follows a tool's failure reaches the model but not the transcript, so it would be handed over again.
    unread: step === "tool-end" && error !== undefined,
    ...(common.step === "asking" && requestIn(message)),
  };
}

export const copilotHooks: HookProfile = {
  // Its own sessionStart comes only with the first prompt, so it would add nothing.
  events: {
    userPromptSubmitted: "prompt",
    preToolUse: "tool",
    permissionRequest: "tool",
    notification: "asking",
    postToolUse: "tool-end",
    postToolUseFailure: "tool-end",
    agentStop: "turn-end",
    preCompact: "compacted",
    sessionEnd: "end",
    // `belay.plugin.js` makes these calls.
    "extension.open": "start",
    "extension.halt": "halt",
  },
  read,
  carries: ["prompt", "tool-end", "turn-end"],
  reply(_event, step, { text, watch }) {
    return step === "turn-end" ? { decision: "block", reason: text } : { additionalContext: text, watch };
  },
  editTools: ["create", "edit", "apply_patch"],
  refuse: (_event, reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason }),
  approval: {
    event: "permissionRequest",
    reply: async (input, args) => (await import("./approval.ts")).approval(input, args),
  },
  relay: /\/extension_bootstrap\.mjs$/,
  prolongMax: 8,
  showsMarkers: () => true,
  queueMs: 10_000,
  writesLate: true,
  wake: {
    possible: () => env("COPILOT_EXTENSION_PARENT_PID") !== undefined,
    byPlugin: true,
    load: async () => (await import("../plugin-wake.ts")).pluginWaker,
  },
};
