import { prepareToIdle } from "#runtime/idle";
import { supervise } from "../src/agents/supervisor/supervisor.ts";
import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "supervise", description: "The background process that the first agent starts. It ends with the last" },
  examples: ["belay supervise"],
  async run() {
    prepareToIdle();
    await supervise();
  },
});
