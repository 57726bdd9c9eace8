import { command } from "../../src/cli/command.ts";
import { stopByName } from "../../src/pane/named.ts";
import { NameOrPane } from "../../src/pane/names.ts";
import { formatResults } from "../../src/pane/results.ts";

export default command({
  meta: { name: "stop", description: "End an agent; its name and mail stay" },
  examples: ["belay pane stop ana"],
  args: { name: { type: "positional", required: true, schema: NameOrPane, description: "Its name, or its pane's id" } },
  async run({ args, print }) {
    print(await stopByName(args.name), (result) => formatResults([result]));
  },
});
