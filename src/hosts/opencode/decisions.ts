import type { ByHook } from "../decision-profile.ts";

/** Only code inside OpenCode can answer, so `belay.plugin.js` reads these lines and does it. */
export const opencodeDecisions: ByHook = {
  by: "hook",
  mayWait: () => true,
  namesCalls: true,
  opening: { waiting: true },
  reply: ({ answer, reason }) => ({ response: answer === "approve" ? "once" : "reject", reason }),
};
