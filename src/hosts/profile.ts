export const hostNames = ["claude", "codex", "gemini", "opencode", "grok", "hermes", "copilot", "qwen", "pi"] as const;

export type HostName = (typeof hostNames)[number];

export const modes = ["live", "turn", "monitor"] as const;

export type Mode = (typeof modes)[number];
