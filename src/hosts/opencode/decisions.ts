import type { ByHook } from "../decision-profile.ts";

/** Only code inside OpenCode can answer, so `belay.plugin.js` reads these lines and does it. */
export const opencodeDecisions: ByHook = {
  by: "hook",
  // A request for an MCP tool has only the pattern "*", which does not show a person what the call would do.
  mayWait({ given }) {
    const { patterns, ...details } = Object(given);
    return String(patterns) !== "*" || Object.keys(details).length > 0;
  },
  namesCalls: true,
  opening: { waiting: true },
  reply: ({ answer, reason }) => ({ response: answer === "approve" ? "once" : "reject", reason }),
};
