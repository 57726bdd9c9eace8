import { grokHooks } from "./hooks.ts";
import { grokProcess } from "./process.ts";
import { grokScreen } from "./screen.ts";

export const grok = {
  oldestVersion: "1.0.41",
  process: grokProcess,
  hooks: grokHooks,
  screen: grokScreen,
  setup: async () => (await import("./setup.ts")).grokSetup,
  transcript: async () => (await import("./transcript.ts")).grokTranscript,
};
