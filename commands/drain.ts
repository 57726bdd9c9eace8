import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "drain", description: "Not built yet" },
  examples: ["belay drain"],
});
