import { geminiHooks } from "./hooks.ts";
import { geminiProcess } from "./process.ts";
import { geminiScreen } from "./screen.ts";

export const gemini = {
  process: geminiProcess,
  hooks: geminiHooks,
  screen: geminiScreen,
  setup: async () => (await import("./setup.ts")).geminiSetup,
  decisions: async () => (await import("./decisions.ts")).geminiDecisions,
  transcript: async () => (await import("./transcript.ts")).geminiTranscript,
};
