import { qwenHooks } from "./hooks.ts";
import { qwenProcess } from "./process.ts";
import { qwenScreen } from "./screen.ts";

export const qwen = {
  oldestVersion: "0.24.4",
  process: qwenProcess,
  hooks: qwenHooks,
  screen: qwenScreen,
  setup: async () => (await import("./setup.ts")).qwenSetup,
  decisions: async () => (await import("./decisions.ts")).qwenDecisions,
  transcript: async () => (await import("./transcript.ts")).qwenTranscript,
};
