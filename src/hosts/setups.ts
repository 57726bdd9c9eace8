import { claudeSetup } from "./claude/setup.ts";
import { codexSetup } from "./codex/setup.ts";
import { geminiSetup } from "./gemini/setup.ts";
import { grokSetup } from "./grok/setup.ts";
import { hermesSetup } from "./hermes/setup.ts";
import { opencodeSetup } from "./opencode/setup.ts";
import type { HostName } from "./profile.ts";
import type { SetupProfile } from "./setup-profile.ts";

export const hostSetups: Record<HostName, SetupProfile> = {
  claude: claudeSetup,
  codex: codexSetup,
  gemini: geminiSetup,
  opencode: opencodeSetup,
  grok: grokSetup,
  hermes: hermesSetup,
};
