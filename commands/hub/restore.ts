import { restore } from "../../src/backup/restore.ts";
import { command } from "../../src/cli/command.ts";
import { oneLine } from "../../src/text/escape.ts";
import { plural } from "../../src/text/table.ts";

export default command({
  meta: { name: "restore", description: "Make a backup this machine's mail store, and keep the one that it replaces" },
  examples: ["belay hub restore mail-copy.db"],
  args: { file: { type: "positional", required: true, description: "A backup, or a store that was replaced" } },
  async run({ args, print }) {
    print(await restore(args.file), ({ file, messages, members, kept, revoked }) =>
      [
        `restored ${plural(messages, "message")} and ${plural(members, "member")} from ${file}`,
        ...(kept ? [`the store that it replaced is kept as ${kept}`] : []),
        ...(revoked > 0 ? [`revoked ${plural(revoked, "token")} whose member is not in both`] : []),
        "any belay watch, hub serve or hub link that was running has to be started again",
      ]
        .map(oneLine)
        .join("\n"),
    );
  },
});
