import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { formatMembership } from "../../src/hub/format.ts";
import { Name } from "../../src/hub/names.ts";

export default command({
  meta: { name: "join", description: "Register your name, and join rooms" },
  examples: ["belay hub join dev infra --as ana --human"],
  args: {
    room: { type: "positional", required: false, many: true, schema: Name, description: "Made if new" },
    human: { type: "boolean", description: "This name is a person's" },
  },
  async run({ args, print }) {
    print(
      await asMe(args, (hub, me) => hub.join({ ...me, human: args.human || me.human }, args.room)),
      formatMembership,
    );
  },
});
