import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "setup", description: "Not built yet" },
  examples: ["belay setup"],
});
