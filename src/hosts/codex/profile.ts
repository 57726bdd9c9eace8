import { codexHooks } from "./hooks.ts";
import { codexProcess } from "./process.ts";
import { codexScreen } from "./screen.ts";

export const codex = {
  oldestVersion: "0.177.3",
  process: codexProcess,
  hooks: codexHooks,
  screen: codexScreen,
  setup: async () => (await import("./setup.ts")).codexSetup,
  decisions: async () => (await import("./decisions.ts")).codexDecisions,
  transcript: async () => (await import("./transcript.ts")).codexTranscript,
};
