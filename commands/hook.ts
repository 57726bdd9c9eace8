import { command } from "../src/cli/command.ts";
import { excuse, hook } from "../src/hooks/entry.ts";

export default command({
  meta: { name: "hook", description: "The entry that hosts call, as installed by belay setup. It always exits 0" },
  examples: ["belay hook claude PostToolUse < event.json"],
  args: {
    host: { type: "positional", required: false, description: "The host that calls" },
    event: { type: "positional", required: false, many: true, description: "The host's own name for the event" },
  },
  misused: excuse,
  run: ({ args }) => hook([args.host ?? "", ...args.event]),
});
