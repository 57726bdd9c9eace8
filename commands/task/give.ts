import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { Name } from "../../src/hub/names.ts";
import { give } from "../../src/hub/operations/tasks.ts";
import { stateLine } from "../../src/hub/tasks/format.ts";

export default command({
  meta: { name: "give", description: "Hand a task on to a name or a room" },
  examples: ["belay task give 7k2m9xq4b1zt reviewer"],
  args: {
    id: { type: "positional", required: true, valueHint: "task", description: "A task's id" },
    to: { type: "positional", required: true, schema: Name, description: "A name or a room" },
  },
  async run({ args, print }) {
    print(await asMe(args, (hub, me) => hub.call(give, { id: args.id, to: args.to }, me)), stateLine);
  },
});
