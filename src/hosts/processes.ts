import { claudeProcess } from "./claude/process.ts";
import { codexProcess } from "./codex/process.ts";
import { geminiProcess } from "./gemini/process.ts";
import { grokProcess } from "./grok/process.ts";
import { hermesProcess } from "./hermes/process.ts";
import { opencodeProcess } from "./opencode/process.ts";
import type { ProcessProfile } from "./process-profile.ts";
import type { HostName } from "./profile.ts";

export const hostProcesses: Record<HostName, ProcessProfile> = {
  claude: claudeProcess,
  codex: codexProcess,
  gemini: geminiProcess,
  opencode: opencodeProcess,
  grok: grokProcess,
  hermes: hermesProcess,
};
