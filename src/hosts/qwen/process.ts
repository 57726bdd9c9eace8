import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, uuid } from "../process-profile.ts";

const tools = /^(auth|board|channel|extensions?|hooks?|mcp|review|sandbox|sessions|update)$/;

export const switches = [
  ...["-d", "--debug", "-s", "--sandbox", "-y", "--yolo", "-c", "--continue", "--fork-session", "--bare"],
  ...["--safe-mode", "--insecure", "--telemetry", "--telemetry-log-prompts", "--chat-recording", "--screen-reader"],
  ...["--openai-logging", "--experimental-lsp"],
];

/** A word that is no flag's value is a prompt, which it answers and then exits. */
function hasQuery(args: readonly string[]): boolean {
  const takesNoValue = (word = "--") => word === "--" || switches.includes(word) || /^--[\w-]+=/.test(word);
  return args.some((word, at) => !/^(-|true$|false$)/.test(word) && takesNoValue(args[at - 1]));
}

export const qwenProcess: ProcessProfile = {
  program: ["qwen", /\/qwen-code\/((lib|dist)\/)?cli(-entry)?\.js$/],
  role(args) {
    if (args[0] === "serve") return "daemon";
    const asksOnly = hasFlag(args, "--version", "-v", "--help", "-h", "--list-extensions", "-l");
    return asksOnly || tools.test(args[0] ?? "") ? "tool" : "session";
  },
  sessionVariable: "QWEN_CODE_SESSION_ID",
  resumeId: (args) =>
    uuid(flagValue(args, "--session-id")) ??
    (hasFlag(args, "--fork-session") ? undefined : uuid(flagValue(args, "--resume", "-r"))),
  unattended: (args) => hasFlag(args, "--yolo", "-y") || flagValue(args, "--approval-mode") === "yolo",
  headless: (args) =>
    hasFlag(args, "--prompt", "-p", "--acp", "--experimental-acp", "--input-format") || hasQuery(args),
};
