import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { Name } from "../../src/hub/names.ts";
import { add } from "../../src/hub/operations/members.ts";
import { oneLine } from "../../src/text/escape.ts";

export default command({
  meta: { name: "add", description: "Bring members into a room, and tell them" },
  examples: ["belay hub add review builder tester"],
  args: {
    room: { type: "positional", required: true, schema: Name, description: "Made if new" },
    name: { type: "positional", required: true, many: true, schema: Name, description: "Registered members" },
  },
  async run({ args, print }) {
    const input = { room: args.room, names: args.name };
    print(await asMe(args, (hub, me) => hub.call(add, input, me)), ({ room, added, members }) =>
      oneLine(`added ${added.join(", ") || "nobody new"} to ${room}, which has ${members.join(", ")}`),
    );
  },
});
