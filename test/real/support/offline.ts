/** How each real CLI is pointed at the mock, with a made-up key and nothing to ask at its first start. */
import { stringify } from "smol-toml";
import type { Team } from "../../support/team.ts";
import { clisFolder, type RealHost } from "./hosts.ts";

interface Offline {
  /** Writes the host's own settings, trusting `folders`, and gives its environment. */
  configure(team: Team, url: string, folders: string[]): Record<string, string>;
  /** Flags for an ordinary session, with its permission checks on. */
  args: string[];
  /** The screen once it takes a prompt. */
  ready: RegExp;
  /** The screen at a permission prompt. */
  asking: RegExp;
}

const key = "made-up-key-for-the-model-mock";

const each = (folders: string[], value: unknown) => Object.fromEntries(folders.map((folder) => [folder, value]));
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

export const offline: Record<RealHost, Offline> = {
  claude: {
    configure(team, url, folders) {
      team.write(
        `${team.home}/.claude.json`,
        json({
          hasCompletedOnboarding: true,
          theme: "dark",
          customApiKeyResponses: { approved: [key.slice(-20)], rejected: [] },
          projects: each(folders, { hasTrustDialogAccepted: true }),
        }),
      );
      return {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: key,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
      };
    },
    args: ["--permission-mode", "manual"],
    ready: /─\n❯/,
    asking: /Do you want to proceed\?/,
  },
  codex: {
    configure(team, url, folders) {
      const mock = { name: "mock", base_url: `${url}/v1`, wire_api: "responses", env_key: "MOCK_API_KEY" };
      team.write(
        `${team.home}/.codex/config.toml`,
        stringify({
          model: "mock-model",
          model_provider: "mock",
          check_for_update_on_startup: false,
          analytics: { enabled: false },
          // It would fetch its catalogue of plugins.
          features: { plugins: false },
          model_providers: { mock },
          projects: each(folders, { trust_level: "trusted" }),
        }),
      );
      return { MOCK_API_KEY: key };
    },
    args: ["--no-daemon"],
    ready: /mock-model default|gpt-5\.5 (default|medium)/i,
    asking: /Would you like to run/,
  },
  copilot: {
    configure(team, url, folders) {
      team.write(`${team.home}/.copilot/config.json`, json({ trustedFolders: folders }));
      return {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: key,
        COPILOT_MODEL: "mock-model",
        // It would unpack 235 MB into each home folder.
        COPILOT_PKG_CACHE_HOME: `${clisFolder}/node_modules/.copilot`,
      };
    },
    // Otherwise it asks about a path outside the project first, and then about the command.
    args: ["--allow-all-paths"],
    ready: /\/ commands/,
    asking: /Do you want to run this command\?/,
  },
  gemini: {
    configure(team, url, folders) {
      team.write(
        `${team.home}/.gemini/settings.json`,
        json({
          security: { auth: { selectedType: "gemini-api-key" } },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          model: { name: "gemini-2.5-flash" },
        }),
      );
      team.write(`${team.home}/.gemini/trustedFolders.json`, json(each(folders, "TRUST_FOLDER")));
      return { GEMINI_API_KEY: key, GOOGLE_GEMINI_BASE_URL: url };
    },
    args: [],
    ready: /Type your message/,
    asking: /Allow execution of/,
  },
  opencode: {
    configure(team, url) {
      team.write(
        `${team.home}/.config/opencode/opencode.json`,
        json({
          $schema: "https://opencode.ai/config.json",
          model: "anthropic/claude-sonnet-4-5",
          autoupdate: false,
          provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: key } } },
        }),
      );
      const disabled = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
      return {
        ...Object.fromEntries(disabled.map((what) => [`OPENCODE_DISABLE_${what}`, "1"])),
        npm_config_offline: "true",
      };
    },
    args: [],
    ready: /ctrl\+p commands/,
    asking: /Permission required/,
  },
  grok: {
    configure(team, url, folders) {
      team.write(
        `${team.home}/.grok/config.toml`,
        stringify({
          cli: { auto_update: false },
          // Its request for a summary has the conversation's tools, and would take a scripted step.
          features: { turn_summary: false },
          models: { default: "mock" },
          model: { mock: { model: "mock-model", base_url: `${url}/v1`, api_key: key } },
        }),
      );
      const trust = { trusted: true, decided_at: 0 };
      team.write(`${team.home}/.grok/trusted_folders.toml`, stringify({ folders: each(folders, trust) }));
      return {};
    },
    args: [],
    ready: /│ ❯/,
    asking: /No, reject/,
  },
  qwen: {
    configure(team, url) {
      team.write(
        `${team.home}/.qwen/settings.json`,
        json({
          security: { auth: { selectedType: "openai" } },
          general: { enableAutoUpdate: false },
          privacy: { usageStatisticsEnabled: false },
          // These follow a turn with requests that have the conversation's tools, and would take a scripted step.
          ui: { enableFollowupSuggestions: false },
          memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
        }),
      );
      return {
        OPENAI_BASE_URL: `${url}/v1`,
        OPENAI_API_KEY: key,
        OPENAI_MODEL: "mock-model",
        NODE_COMPILE_CACHE: `${clisFolder}/node_modules/.qwen`,
      };
    },
    // Its own default has the model judge each call.
    args: ["--approval-mode", "default"],
    ready: /Type your message/,
    asking: /Allow execution of/,
  },
  pi: {
    configure(team, url) {
      const mock = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: key, models: [{ id: "mock-model" }] };
      team.write(`${team.home}/.pi/agent/models.json`, json({ providers: { mock } }));
      const settings = { retry: { enabled: false }, compaction: { keepRecentTokens: 1 } };
      team.write(`${team.home}/.pi/agent/settings.json`, json(settings));
      return { PI_OFFLINE: "1" };
    },
    args: ["--model", "mock/mock-model", "--append-system-prompt", "the-words-of-a-flag"],
    ready: /\(auto\) .*mock-model/,
    // It never asks.
    asking: /(?!)/,
  },
};
