import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "doctor", description: "Not built yet" },
  examples: ["belay doctor"],
});
