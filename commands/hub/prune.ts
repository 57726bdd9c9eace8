import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { plural } from "../../src/text/table.ts";
import { Duration } from "../../src/text/values.ts";

export default command({
  meta: { name: "prune", description: "Expire presence, and delete old history that nobody is owed" },
  examples: ["belay hub prune --stale 10m", "belay hub prune --older-than 30d"],
  args: {
    stale: { type: "string", valueHint: "duration", schema: Duration, description: "Expire names quiet for this long" },
    "older-than": { type: "string", valueHint: "duration", schema: Duration, description: "Delete history this old" },
  },
  async run({ args, print }) {
    const pruned = await withHub((hub) => hub.prune({ staleMs: args.stale, olderThanMs: args["older-than"] }));
    print(
      pruned,
      ({ expired, deleted }) => `expired ${plural(expired, "presence")}, deleted ${plural(deleted, "message")}`,
    );
  },
});
