import { flagValue, hasFlag } from "../../process/flags.ts";
import { type ProcessProfile, plainId } from "../process-profile.ts";

const tools = /^(setup|model|config|doctor|status|sessions|skills|tools|cron|logs|update|version|--version|--help|-h)$/;

export const hermesProcess: ProcessProfile = {
  program: ["hermes", "hermes_cli.main", "hermes_cli/main.py"],
  role: ([first = ""]) => (first === "gateway" ? "daemon" : tools.test(first) ? "tool" : "session"),
  sessionVariable: "HERMES_SESSION_ID",
  resumeId: (args) => plainId(flagValue(args, "--resume", "-r")),
  unattended: (args) => hasFlag(args, "--yolo"),
  headless: (args) => hasFlag(args, "--query", "-q", "--oneshot", "-z"),
};
