import { piHooks } from "./hooks.ts";
import { piProcess } from "./process.ts";
import { piScreen } from "./screen.ts";

export const pi = {
  oldestVersion: "1.10.0",
  process: piProcess,
  hooks: piHooks,
  screen: piScreen,
  setup: async () => (await import("./setup.ts")).piSetup,
  transcript: async () => (await import("./transcript.ts")).piTranscript,
};
