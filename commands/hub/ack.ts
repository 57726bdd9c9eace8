import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { formatMarks } from "../../src/hub/format.ts";

export default command({
  meta: { name: "ack", description: "Mark messages as delivered" },
  examples: ["belay hub ack 7k2m9xq4b1zt"],
  args: { id: { type: "positional", required: true, many: true, description: "Messages that were sent to you" } },
  async run({ args, printAll }) {
    printAll(await asMe(args, (hub, me) => hub.ack(me, args.id)), formatMarks);
  },
});
