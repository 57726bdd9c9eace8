import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, uuid } from "../process-profile.ts";
import { claudeHome } from "./home.ts";

const tools = [
  ...["accept-program", "auth", "auto-mode", "config", "doctor", "gateway", "import", "install", "kill", "logs", "mcp"],
  ...["plugin", "plugins", "purge", "respawn", "rm", "setup-token", "stop", "ultrareview", "update", "upgrade"],
  ...["--version", "-v", "--help", "-h"],
];

/** These outlive sessions and run none: even a background session has a process of its own below them. */
const helpers = ["daemon", "--bg-pty-host", "--chrome-native-host", "--ripgrep"];

export const claudeProcess: ProcessProfile = {
  // The native installer keeps each release under its version number.
  program: ["claude", "claude.exe", "@anthropic-ai/claude-code/cli.js", /\/claude\/versions\/\d[\w.-]*$/],
  role: ([first = ""]) => (tools.includes(first) || helpers.includes(first) ? "tool" : "session"),
  pidVariable: "CLAUDE_PID",
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
  resumeId: (args) =>
    uuid(flagValue(args, "--session-id")) ??
    (hasFlag(args, "--fork-session") ? undefined : uuid(flagValue(args, "--resume", "-r"))),
  sessions: {
    folder: (project) => `${claudeHome()}/projects/${project.replace(/[^a-zA-Z\d]/g, "-")}`,
    id: (entry) => uuid(entry.replace(/\.jsonl$/, "")),
  },
  unattended: (args) =>
    hasFlag(args, "--dangerously-skip-permissions") || flagValue(args, "--permission-mode") === "bypassPermissions",
  headless: (args) => hasFlag(args, "--print", "-p"),
};
