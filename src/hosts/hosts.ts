import { claude } from "./claude/profile.ts";
import { codex } from "./codex/profile.ts";
import { copilot } from "./copilot/profile.ts";
import type { DecisionProfile } from "./decision-profile.ts";
import { gemini } from "./gemini/profile.ts";
import { grok } from "./grok/profile.ts";
import { hermes } from "./hermes/profile.ts";
import type { HookProfile } from "./hook-profile.ts";
import { opencode } from "./opencode/profile.ts";
import { pi } from "./pi/profile.ts";
import type { ProcessProfile } from "./process-profile.ts";
import type { HostName } from "./profile.ts";
import { qwen } from "./qwen/profile.ts";
import type { ScreenProfile } from "./screen-profile.ts";
import type { SetupProfile } from "./setup-profile.ts";
import type { TranscriptReader } from "./transcript-profile.ts";

/** All that Belay knows of a host. Every hook loads the plain fields, so they must import nothing heavy. */
interface HostProfile {
  /** The oldest that Belay supports: the first that its tests ran, or whose source a stand-in follows. */
  oldestVersion: string;
  process: ProcessProfile;
  hooks: HookProfile;
  screen: ScreenProfile;
  setup(): Promise<SetupProfile>;
  /** Without it, a request is answered only in its terminal. */
  decisions?(): Promise<DecisionProfile>;
  transcript(): Promise<TranscriptReader>;
}

export const hosts: Record<HostName, HostProfile> = {
  claude,
  codex,
  gemini,
  opencode,
  grok,
  hermes,
  copilot,
  qwen,
  pi,
};
