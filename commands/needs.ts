import { command } from "../src/cli/command.ts";
import { withHub } from "../src/cli/with-hub.ts";
import { formatNeeds } from "../src/status/attention.ts";
import { lookAtNeeds } from "../src/status/needs.ts";

export default command({
  meta: { name: "needs", description: "Show what is waiting for a person" },
  examples: ["belay needs", "belay needs --all", "belay needs dismiss 7k2m9xq4"],
  args: { all: { type: "boolean", description: "Also those that have closed" } },
  subCommands: { dismiss: () => import("./needs/dismiss.ts") },
  async run({ args, printAll }) {
    printAll(await withHub((hub) => lookAtNeeds(hub, args)), formatNeeds);
  },
});
