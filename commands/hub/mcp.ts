import { command } from "../../src/cli/command.ts";

export default command({
  meta: { name: "mcp", description: "Not built yet" },
  examples: ["belay hub mcp"],
});
