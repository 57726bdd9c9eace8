import { command } from "../src/cli/command.ts";
import { UsageError } from "../src/errors.ts";
import { Host, HostMode } from "../src/hosts/names.ts";
import { formatReport } from "../src/setup/report.ts";
import { removeAll, setUpAll } from "../src/setup/several-hosts.ts";

export default command({
  meta: { name: "setup", description: "Install hooks and rules, so that agents in this project get their mail" },
  examples: ["belay setup", "belay setup claude codex --unattended", "belay setup --remove --dry-run"],
  args: {
    host: {
      type: "positional",
      required: false,
      many: true,
      schema: Host,
      description: "All that are installed if none",
    },
    mode: { type: "string", valueHint: "mode", schema: HostMode, description: "live, turn or monitor (BETA)" },
    unattended: { type: "boolean", description: "Also wake sessions that run with their permission checks off" },
    "no-unattended": { type: "boolean", description: "Stop waking those again" },
    "dry-run": { type: "boolean", description: "Say what would change, and change nothing" },
    remove: { type: "boolean", description: "Restore what was there before" },
  },
  async run({ args, print }) {
    const exclusive = (["remove", "unattended", "no-unattended"] as const).filter((flag) => args[flag]);
    const clash = args.remove && args.mode ? ["remove", "mode"] : exclusive;
    if (clash.length > 1) throw new UsageError(`--${clash[0]} and --${clash[1]} cannot be used together`);
    const unattended = args["no-unattended"] ? false : args.unattended || undefined;
    const options = { folder: process.cwd(), mode: args.mode, unattended, dryRun: args["dry-run"] };
    return (args.remove ? removeAll : setUpAll)(args.host, options, (report) => print(report, formatReport));
  },
});
