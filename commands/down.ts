import { command } from "../src/cli/command.ts";
import { Name } from "../src/hub/names.ts";
import { down } from "../src/team/down.ts";
import { exitCodeOf, formatTeamResults } from "../src/team/results.ts";

export default command({
  meta: { name: "down", description: "Stop the project's agents, and remember them for belay up" },
  examples: ["belay down", "belay down worker-2", "belay down --clean"],
  args: {
    name: { type: "positional", required: false, many: true, schema: Name, description: "Only these agents" },
    clean: { type: "boolean", description: "Also remove their worktrees that are clean and merged" },
  },
  async run({ args, printAll }) {
    const results = await down({ names: args.name, clean: args.clean });
    printAll(results, formatTeamResults);
    return exitCodeOf(results);
  },
});
