import { command } from "../../src/cli/command.ts";
import { redeemTicket } from "../../src/pane/act/redeem.ts";

export default command({
  meta: { name: "launch", description: "What the watchdog runs in a pane to start its agent" },
  examples: ["belay pane launch ~/.local/state/belay 4f0c9a51d2e7"],
  args: {
    state: { type: "positional", required: true, description: "The watchdog's state folder" },
    ticket: { type: "positional", required: true, description: "Names the command, and works once" },
  },
  run: ({ args }) => redeemTicket(args.state, args.ticket),
});
