import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { Name } from "../../src/hub/names.ts";
import { oneLine } from "../../src/text/escape.ts";
import { plural } from "../../src/text/table.ts";

export default command({
  meta: { name: "remove", description: "Retire a name or a room; its history stays" },
  examples: ["belay hub remove old-bot"],
  args: {
    name: { type: "positional", required: true, schema: Name, description: "A member or a room" },
    force: { type: "boolean", description: "Even with pending mail, which a member then loses" },
  },
  async run({ args, print }) {
    print(await withHub((hub) => hub.remove(args.name, args)), ({ name, dropped }) =>
      oneLine(`removed ${name}${dropped > 0 ? `, dropping ${plural(dropped, "pending message")}` : ""}`),
    );
  },
});
