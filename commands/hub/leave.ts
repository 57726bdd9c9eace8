import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { formatMembership } from "../../src/hub/format.ts";
import { Name } from "../../src/hub/names.ts";

export default command({
  meta: { name: "leave", description: "Leave rooms; mail that you are already owed still comes" },
  examples: ["belay hub leave infra"],
  args: {
    room: { type: "positional", required: true, many: true, schema: Name, description: "Rooms that you are in" },
  },
  async run({ args, print }) {
    print(await asMe(args, (hub, me) => hub.leave(me, args.room)), formatMembership);
  },
});
