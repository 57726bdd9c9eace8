import { command } from "../../src/cli/command.ts";
import { peek } from "../../src/pane/named.ts";
import { NameOrPane } from "../../src/pane/names.ts";
import { formatResults } from "../../src/pane/results.ts";
import { safeLines } from "../../src/text/escape.ts";

export default command({
  meta: { name: "peek", description: "Show an agent's screen and status" },
  examples: ["belay pane peek ana"],
  args: { name: { type: "positional", required: true, schema: NameOrPane, description: "Its name, or its pane's id" } },
  async run({ args, print }) {
    print(await peek(args.name), (seen) => `${safeLines(seen.screen)}\n\n${formatResults([seen])}`);
  },
});
