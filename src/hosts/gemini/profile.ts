import { geminiHooks } from "./hooks.ts";
import { geminiProcess } from "./process.ts";
import { geminiScreen } from "./screen.ts";

export const gemini = {
  oldestVersion: "0.72.0",
  process: geminiProcess,
  hooks: geminiHooks,
  screen: geminiScreen,
  setup: async () => (await import("./setup.ts")).geminiSetup,
  decisions: async () => (await import("./decisions.ts")).geminiDecisions,
  transcript: async () => (await import("./transcript.ts")).geminiTranscript,
};
