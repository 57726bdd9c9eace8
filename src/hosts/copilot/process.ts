import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, uuid } from "../process-profile.ts";

export const copilotProcess: ProcessProfile = {
  program: ["copilot", "@github/copilot/npm-loader.js"],
  // A session takes no bare word: that is a subcommand, or the script of an extension that its executable runs.
  role: ([first = ""]) => (/^([^-]|(--version|-v|--help|-h)$)/.test(first) ? "tool" : "session"),
  sessionVariable: "COPILOT_AGENT_SESSION_ID",
  folder: (args) => flagValue(args, "-C"),
  resumeId: (args) => uuid(flagValue(args, "--resume", "-r", "--session-id")),
  unattended: (args) => hasFlag(args, "--allow-all", "--allow-all-tools", "--yolo"),
  headless: (args) => hasFlag(args, "--prompt", "-p", "--acp", "--server", "--headless", "--environment-host"),
};
