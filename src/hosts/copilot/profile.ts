import { copilotHooks } from "./hooks.ts";
import { copilotProcess } from "./process.ts";
import { copilotScreen } from "./screen.ts";

export const copilot = {
  oldestVersion: "1.0.102",
  process: copilotProcess,
  hooks: copilotHooks,
  screen: copilotScreen,
  setup: async () => (await import("./setup.ts")).copilotSetup,
  decisions: async () => (await import("./decisions.ts")).copilotDecisions,
  transcript: async () => (await import("./transcript.ts")).copilotTranscript,
};
