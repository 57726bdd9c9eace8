import { flagValue, hasFlag, positionals } from "../../process/flags.ts";
import { type ProcessProfile, plainId } from "../process-profile.ts";

const tools =
  /^(auth|agent|completion|debug|export|import|mcp|models|plug|plugin|pr|providers|session|stats|uninstall|upgrade|db)$/;
export const verb = (args: readonly string[]) =>
  positionals(args, ["--log-level", "--model", "-m", "--agent", "--prompt", "--session", "-s"])[0] ?? "";

export const opencodeProcess: ProcessProfile = {
  program: ["opencode", ".opencode", "opencode.exe"],
  role(args) {
    if (/^(serve|web)$/.test(verb(args))) return "daemon";
    return tools.test(verb(args)) || hasFlag(args, "--version", "-v", "--help", "-h") ? "tool" : "session";
  },
  // OpenCode sets none itself: Belay's plugin gives it to commands.
  sessionVariable: "OPENCODE_SESSION_ID",
  resumeId: (args) => (hasFlag(args, "--fork") ? undefined : plainId(flagValue(args, "--session", "-s"))),
  unattended: (args) => hasFlag(args, "--dangerously-skip-permissions", "--auto", "--yolo"),
  headless: (args) => /^(run|acp|github)$/.test(verb(args)),
};
