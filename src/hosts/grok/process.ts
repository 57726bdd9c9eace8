import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, plainId } from "../process-profile.ts";
import { sessionsFolder } from "./sessions.ts";

const tools =
  /^(clone|completions|cursor-worker|disk-usage|doctor|du|export|help|import|inspect|leader|login|logout|mcp|memory|models|plugin|sessions|setup|trace|update|usage|v|version|worktree|wrap|--version|-v|--help|-h)$/;

export const grokProcess: ProcessProfile = {
  program: ["grok", "grok-build", ".grok/bin/agent", /(^|\/)grok-(\d[\w.]*-)?(linux|macos|darwin)-\w+$/],
  role: ([first = ""]) => (tools.test(first) ? "tool" : "session"),
  sessionVariable: "GROK_SESSION_ID",
  folder: (args) => flagValue(args, "--cwd"),
  resumeId: (args) =>
    plainId(flagValue(args, "--session-id", "-s")) ??
    (hasFlag(args, "--fork-session") ? undefined : plainId(flagValue(args, "--resume", "-r"))),
  sessions: { folder: sessionsFolder, id: (entry, isFolder) => (isFolder ? plainId(entry) : undefined) },
  unattended: (args) =>
    hasFlag(args, "--always-approve", "--yolo") || flagValue(args, "--permission-mode") === "bypassPermissions",
  headless: (args) => args[0] === "agent" || hasFlag(args, "--single", "-p", "--prompt-file", "--prompt-json"),
};
