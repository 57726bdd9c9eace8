import { command } from "../../src/cli/command.ts";

export default command({
  meta: { name: "token", description: "Not built yet" },
  examples: ["belay hub token"],
});
