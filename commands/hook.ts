import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "hook", description: "Not built yet" },
  examples: ["belay hook"],
});
