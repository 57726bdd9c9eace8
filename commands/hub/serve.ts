import { command } from "../../src/cli/command.ts";

export default command({
  meta: { name: "serve", description: "Not built yet" },
  examples: ["belay hub serve"],
});
