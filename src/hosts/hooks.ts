import { claudeHooks } from "./claude/hooks.ts";
import { codexHooks } from "./codex/hooks.ts";
import { geminiHooks } from "./gemini/hooks.ts";
import { grokHooks } from "./grok/hooks.ts";
import { hermesHooks } from "./hermes/hooks.ts";
import type { HookProfile } from "./hook-profile.ts";
import { opencodeHooks } from "./opencode/hooks.ts";
import type { HostName } from "./profile.ts";

export const hostHooks: Record<HostName, HookProfile> = {
  claude: claudeHooks,
  codex: codexHooks,
  gemini: geminiHooks,
  opencode: opencodeHooks,
  grok: grokHooks,
  hermes: hermesHooks,
};
