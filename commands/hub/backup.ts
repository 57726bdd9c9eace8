import { backUp } from "../../src/backup/backup.ts";
import { command } from "../../src/cli/command.ts";
import { oneLine } from "../../src/text/escape.ts";
import { plural } from "../../src/text/table.ts";

export default command({
  meta: { name: "backup", description: "Copy this machine's names, rooms and mail to a file, while agents run" },
  examples: ["belay hub backup mail-copy.db"],
  args: { file: { type: "positional", required: true, description: "A new file" } },
  async run({ args, print }) {
    print(await backUp(args.file), ({ file, messages, members }) =>
      oneLine(`backed up ${plural(messages, "message")} and ${plural(members, "member")} to ${file}`),
    );
  },
});
