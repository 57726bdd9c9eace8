import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { dismissNeeds } from "../../src/status/needs.ts";

export default command({
  meta: { name: "dismiss", description: "Close needs without answering them" },
  examples: ["belay needs dismiss 7k2m9xq4"],
  args: { id: { type: "positional", required: true, many: true, description: "As belay needs shows them" } },
  async run({ args, printAll }) {
    const dismissed = await withHub((hub) => dismissNeeds(hub, args.id));
    printAll(dismissed, (needs) => needs.map(({ id }) => `dismissed ${id}`).join("\n"));
  },
});
