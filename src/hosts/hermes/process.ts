import { flagValue, hasFlag, positionals } from "../../process/flags.ts";
import { type ProcessProfile, plainId } from "../process-profile.ts";

/** The flags that may come before its subcommand and take a value. */
const valued = [
  ...["-p", "--profile", "-m", "--model", "--provider", "--reasoning", "-t", "--toolsets", "-s", "--skills", "--in"],
  ...["-r", "--resume", "-c", "--continue", "-z", "--oneshot", "--usage-file"],
];

const servers = ["gateway", "serve", "dashboard", "acp"];

export const hermesProcess: ProcessProfile = {
  program: ["hermes", "hermes_cli.main", "hermes_cli/main.py"],
  role(args) {
    // It takes no prompt as a bare word, and plugins add subcommands.
    const [verb = "chat"] = positionals(args, valued);
    if (hasFlag(args, "--version", "-V", "--help", "-h")) return "tool";
    return verb === "chat" ? "session" : servers.includes(verb) ? "daemon" : "tool";
  },
  sessionVariable: "HERMES_SESSION_ID",
  folder: (args) => flagValue(args, "--in"),
  resumeId(args) {
    const named = flagValue(args, "--resume", "-r");
    return named === "latest" ? undefined : plainId(named);
  },
  unattended: (args) => hasFlag(args, "--yolo"),
  headless: (args, piped = false) =>
    hasFlag(args, "--oneshot", "-z", "--quiet", "-Q") ||
    flagValue(args, "--format") === "stream-json" ||
    (piped && hasFlag(args, "--query", "-q", "--query-file")),
};
