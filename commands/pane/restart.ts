import { command } from "../../src/cli/command.ts";
import { restartByName } from "../../src/pane/named.ts";
import { NameOrPane } from "../../src/pane/names.ts";
import { formatResults } from "../../src/pane/results.ts";

export default command({
  meta: { name: "restart", description: "Restart an agent in its pane, with its conversation" },
  examples: ["belay pane restart ana"],
  args: { name: { type: "positional", required: true, schema: NameOrPane, description: "Its name, or its pane's id" } },
  async run({ args, print }) {
    print(await restartByName(args.name), (result) => formatResults([result]));
  },
});
