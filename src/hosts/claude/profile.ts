import { claudeHooks } from "./hooks.ts";
import { claudeProcess } from "./process.ts";
import { claudeScreen } from "./screen.ts";

export const claude = {
  oldestVersion: "2.1.358",
  process: claudeProcess,
  hooks: claudeHooks,
  screen: claudeScreen,
  setup: async () => (await import("./setup.ts")).claudeSetup,
  decisions: async () => (await import("./decisions.ts")).claudeDecisions,
  transcript: async () => (await import("./transcript.ts")).claudeTranscript,
};
