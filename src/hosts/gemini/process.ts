import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, uuid } from "../process-profile.ts";

const tools = /^(mcp|extensions?|skills?|hooks?|gemma|models|--version|-v|--help|-h|-l|--list-\w+|--delete-session)$/;

export const geminiProcess: ProcessProfile = {
  program: ["gemini", /\/@google\/gemini-cli\/(bundle\/gemini|dist\/index)\.js$/],
  commandVariable: "GEMINI_CLI",
  role: ([first = ""]) => (tools.test(first) ? "tool" : "session"),
  sessionVariable: "GEMINI_SESSION_ID",
  resumeId: (args) => uuid(flagValue(args, "--resume", "-r", "--session-id")),
  unattended: (args) => hasFlag(args, "--yolo", "-y") || flagValue(args, "--approval-mode") === "yolo",
  headless: (args) => hasFlag(args, "--prompt", "-p", "--acp", "--experimental-acp"),
};
