import { command } from "../src/cli/command.ts";
import { Name } from "../src/hub/names.ts";
import { exitCodeOf, formatTeamResults } from "../src/team/results.ts";
import { up } from "../src/team/up.ts";

export default command({
  meta: { name: "up", description: "Start the project's team, each agent with its conversation" },
  examples: ["belay up", "belay up worker-2", "belay up --file review.toml --dry-run"],
  args: {
    name: { type: "positional", required: false, many: true, schema: Name, description: "Only these agents" },
    file: { type: "string", valueHint: "file", description: "The team file (default: the project's belay.toml)" },
    yes: { type: "boolean", description: "Run a new or changed team file without asking" },
    "dry-run": { type: "boolean", description: "Show what would be done, and do nothing" },
  },
  async run({ args, printAll }) {
    const results = await up({ names: args.name, file: args.file, yes: args.yes, dryRun: args["dry-run"] });
    printAll(results, formatTeamResults);
    return exitCodeOf(results);
  },
});
