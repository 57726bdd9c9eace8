import { hermesHooks } from "./hooks.ts";
import { hermesProcess } from "./process.ts";
import { hermesScreen } from "./screen.ts";

export const hermes = {
  oldestVersion: "0.15.1",
  process: hermesProcess,
  hooks: hermesHooks,
  screen: hermesScreen,
  setup: async () => (await import("./setup.ts")).hermesSetup,
  transcript: async () => (await import("./transcript.ts")).hermesTranscript,
};
