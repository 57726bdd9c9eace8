import { opencodeHooks } from "./hooks.ts";
import { opencodeProcess } from "./process.ts";
import { opencodeScreen } from "./screen.ts";

export const opencode = {
  oldestVersion: "1.19.5",
  process: opencodeProcess,
  hooks: opencodeHooks,
  screen: opencodeScreen,
  setup: async () => (await import("./setup.ts")).opencodeSetup,
  decisions: async () => (await import("./decisions.ts")).opencodeDecisions,
  transcript: async () => (await import("./transcript.ts")).opencodeTranscript,
};
