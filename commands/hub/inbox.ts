import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { stdoutChannel } from "../../src/delivery/channels/stdout.ts";
import { lineFormat } from "../../src/delivery/frame.ts";
import { log } from "../../src/log.ts";
import { Count } from "../../src/text/values.ts";
import { readInbox } from "../../src/watch/inbox.ts";

export default command({
  meta: { name: "inbox", description: "Print pending mail, and mark what was taken" },
  examples: ["belay inbox", "belay inbox --as ana --peek --limit 5 --json"],
  args: {
    peek: { type: "boolean", description: "Mark nothing" },
    limit: { type: "string", valueHint: "n", schema: Count, description: "Only the oldest so many" },
  },
  async run({ args }) {
    const { heldBack } = await asMe(args, (hub, me) => readInbox(hub, me, stdoutChannel(lineFormat(args.json)), args));
    if (heldBack) await log.info("another reader has claimed some mail; what it does not take comes back");
  },
});
