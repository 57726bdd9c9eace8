import { command } from "../src/cli/command.ts";
import { testAlerts } from "../src/doctor/alerts.ts";
import { examine } from "../src/doctor/doctor.ts";
import { formatFindings } from "../src/doctor/finding.ts";
import { selfTest } from "../src/doctor/self-test/self-test.ts";
import { exitCodes, UsageError } from "../src/errors.ts";
import { signalExitCode } from "../src/watch/stop.ts";

export default command({
  meta: { name: "doctor", description: "Say what is wrong, and how to fix it" },
  examples: ["belay doctor", "belay doctor --json", "belay doctor --alerts", "belay doctor --self-test"],
  args: {
    alerts: { type: "boolean", description: "Only send a test through each alert" },
    "self-test": {
      type: "boolean",
      description: "Only prove, in a scratch folder, that this system does what Belay needs",
    },
  },
  async run({ args, printAll }) {
    if (args.alerts && args["self-test"]) {
      throw new UsageError("--alerts and --self-test cannot go together", { hint: "run one after the other" });
    }
    const findings = await (args["self-test"] ? selfTest() : args.alerts ? testAlerts() : examine(process.cwd()));
    if (typeof findings === "string") return signalExitCode(findings);
    printAll(findings, formatFindings);
    return findings.some(({ status }) => status === "fault") ? exitCodes.failed : exitCodes.done;
  },
});
