import { command } from "../src/cli/command.ts";
import { withHub } from "../src/cli/with-hub.ts";
import { Name } from "../src/hub/names.ts";
import { followStatus, showStatus } from "../src/status/show.ts";

export default command({
  meta: { name: "status", description: "Show what each agent is doing, and who needs you" },
  examples: [
    "belay status",
    "belay status builder",
    "belay status --follow",
    "tmux set -g status-right '#(belay status --line)'",
  ],
  args: {
    name: { type: "positional", required: false, schema: Name, description: "Only this agent, in full" },
    follow: { type: "boolean", description: "Keep showing it as it changes" },
    line: { type: "boolean", description: "One line, for a status bar" },
  },
  run: ({ args }) => withHub((hub) => (args.follow ? followStatus : showStatus)(hub, args)),
});
