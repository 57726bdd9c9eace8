import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { formatMarks } from "../../src/hub/format.ts";

export default command({
  meta: { name: "requeue", description: "Make messages pending again" },
  examples: ["belay hub requeue 7k2m9xq4b1zt --as bob"],
  args: { id: { type: "positional", required: true, many: true, description: "Messages that were sent to you" } },
  async run({ args, printAll }) {
    printAll(await asMe(args, (hub, me) => hub.requeue(me, args.id)), formatMarks);
  },
});
