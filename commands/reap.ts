import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "reap", description: "Not built yet" },
  examples: ["belay reap"],
});
