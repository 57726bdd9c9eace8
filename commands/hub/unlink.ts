import { command } from "../../src/cli/command.ts";
import { withLocalHub } from "../../src/hub/open.ts";
import { unlink } from "../../src/link/enrol.ts";
import { oneLine } from "../../src/text/escape.ts";

export default command({
  meta: { name: "unlink", description: "Take this machine out of its team, keeping its names and mail" },
  examples: ["belay hub unlink"],
  args: { force: { type: "boolean", description: "Even if the team has yet to get some changes" } },
  async run({ args, print }) {
    print(await withLocalHub(async (hub) => unlink(hub, args.force)), ({ team }) =>
      team === null ? "this machine is in no team" : `left the team ${oneLine(team)}`,
    );
  },
});
