import { command } from "../src/cli/command.ts";
import { testAlerts } from "../src/doctor/alerts.ts";
import { examine } from "../src/doctor/doctor.ts";
import { formatFindings } from "../src/doctor/finding.ts";
import { exitCodes } from "../src/errors.ts";

export default command({
  meta: { name: "doctor", description: "Say what is wrong, and how to fix it" },
  examples: ["belay doctor", "belay doctor --json", "belay doctor --alerts"],
  args: { alerts: { type: "boolean", description: "Only send a test through each alert" } },
  async run({ args, printAll }) {
    const findings = await (args.alerts ? testAlerts() : examine(process.cwd()));
    printAll(findings, formatFindings);
    return findings.some(({ status }) => status === "fault") ? exitCodes.failed : exitCodes.done;
  },
});
