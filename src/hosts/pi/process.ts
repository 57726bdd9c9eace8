import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, uuid } from "../process-profile.ts";
import { toldCommandLine } from "./command-line.ts";

const tools = /^(install|remove|uninstall|update|list|config|auth|mcp)$/;

export const piProcess: ProcessProfile = {
  program: ["pi", /\/pi-coding-agent\/dist\/(bundle\/)?cli\.js$/],
  commandLine: toldCommandLine,
  role(args) {
    const asksOnly = hasFlag(args, "--version", "-v", "--help", "-h", "--list-models", "--export");
    return asksOnly || tools.test(args[0] ?? "") ? "tool" : "session";
  },
  sessionVariable: "PI_SESSION_ID",
  // What a person runs with `!` gets no session id.
  commandVariable: "PI_CODING_AGENT",
  resumeId: (args) => uuid(flagValue(args, "--session", "--session-id")),
  // It has no permission checks to turn on.
  unattended: () => true,
  headless: (args) => hasFlag(args, "--print", "-p") || /^(json|rpc)$/.test(flagValue(args, "--mode") ?? ""),
};
