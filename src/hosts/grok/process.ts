import { env } from "../../env.ts";
import { homeDir } from "../../paths.ts";
import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, plainId } from "../process-profile.ts";

const tools = /^(login|logout|mcp|models|update|version|--version|-v|--help|-h)$/;

export const grokProcess: ProcessProfile = {
  program: ["grok", "grok-build", /(^|\/)grok-(\d[\w.]*-)?(linux|macos|darwin)-\w+$/],
  role: ([first = ""]) => (tools.test(first) ? "tool" : "session"),
  sessionVariable: "GROK_SESSION_ID",
  resumeId: (args) => plainId(flagValue(args, "--resume", "-r")),
  sessions: {
    folder: (project) => `${env("GROK_HOME") ?? `${homeDir()}/.grok`}/sessions/${encodeURIComponent(project)}`,
    id: plainId,
  },
  unattended: (args) =>
    hasFlag(args, "--always-approve", "--yolo") || flagValue(args, "--permission-mode") === "bypassPermissions",
  headless: (args) => hasFlag(args, "--single", "-p"),
};
