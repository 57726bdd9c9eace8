import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "pane", description: "Not built yet" },
  examples: ["belay pane"],
});
