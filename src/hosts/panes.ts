import { claudePane } from "./claude/pane.ts";
import { codexPane } from "./codex/pane.ts";
import { geminiPane } from "./gemini/pane.ts";
import { grokPane } from "./grok/pane.ts";
import { hermesPane } from "./hermes/pane.ts";
import { opencodePane } from "./opencode/pane.ts";
import type { PaneProfile } from "./pane-profile.ts";
import type { HostName } from "./profile.ts";

export const hostPanes: Record<HostName, PaneProfile> = {
  claude: claudePane,
  codex: codexPane,
  gemini: geminiPane,
  opencode: opencodePane,
  grok: grokPane,
  hermes: hermesPane,
};
