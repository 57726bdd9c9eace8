import * as v from "valibot";
import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { UsageError } from "../../src/errors.ts";
import { formatMembership } from "../../src/hub/format.ts";
import { Name } from "../../src/hub/names.ts";

const Level = v.pipe(v.string(), v.toLowerCase(), v.picklist(["all", "mentions"], 'expected "all" or "mentions"'));

export default command({
  meta: { name: "notify", description: "Choose what a room delivers to you" },
  examples: ["belay hub notify mentions --default", "belay hub notify all dev"],
  args: {
    level: {
      type: "positional",
      required: true,
      schema: Level,
      description: "all, or only mentions and replies to you",
    },
    room: { type: "positional", required: false, schema: Name, description: "Leave it out with --default" },
    default: { type: "boolean", description: "For every room that has no level of its own" },
  },
  async run({ args, print }) {
    if (args.default === (args.room !== undefined)) {
      throw new UsageError("give either a room or --default", { hint: "See: belay hub notify --help" });
    }
    print(await asMe(args, (hub, me) => hub.notify(me, args.level, args.room)), formatMembership);
  },
});
