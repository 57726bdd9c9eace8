import { flagValue, hasFlag } from "../../process/flags.ts";
import { exists } from "../../runtime/files.ts";
import { hostFolder } from "../folder.ts";
import { type ProcessProfile, plainId } from "../process-profile.ts";

const tools =
  /^(login|logout|inspect|mcp|models|plugin|sessions|export|import|memory|worktree|wrap|update|version|--version|-v|--help|-h)$/;

export const grokProcess: ProcessProfile = {
  program: ["grok", "grok-build", ".grok/bin/agent", /(^|\/)grok-(\d[\w.]*-)?(linux|macos|darwin)-\w+$/],
  role: ([first = ""]) => (tools.test(first) ? "tool" : "session"),
  sessionVariable: "GROK_SESSION_ID",
  folder: (args) => flagValue(args, "--cwd"),
  resumeId: (args) =>
    plainId(flagValue(args, "--session-id", "-s")) ??
    (hasFlag(args, "--fork-session") ? undefined : plainId(flagValue(args, "--resume", "-r"))),
  sessions: {
    folder(project) {
      const root = `${hostFolder("GROK_HOME", ".grok")}/sessions`;
      // Only the encoding of `/` is documented, so a path with spaces may be under either name.
      const plain = `${root}/${project.replaceAll("/", "%2F")}`;
      return exists(plain) ? plain : `${root}/${encodeURIComponent(project)}`;
    },
    id: (entry, isFolder) => (isFolder ? plainId(entry) : undefined),
  },
  unattended: (args) =>
    hasFlag(args, "--always-approve", "--yolo") || flagValue(args, "--permission-mode") === "bypassPermissions",
  headless: (args) => args[0] === "agent" || hasFlag(args, "--single", "-p", "--prompt-file"),
};
