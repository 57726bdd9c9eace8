import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "rules", description: "Not built yet" },
  examples: ["belay rules"],
});
