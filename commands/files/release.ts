import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { releaseFiles } from "../../src/team/files/manage.ts";
import { listed } from "../../src/team/files/wording.ts";

export default command({
  meta: { name: "release", description: "Free the files that you hold or have edited. A person frees anyone's" },
  examples: ["belay files release src/parser", "belay files release ."],
  args: {
    path: {
      type: "positional",
      required: true,
      many: true,
      valueHint: "path",
      description: "Files, or folders with all that is in them",
    },
  },
  async run({ args, printAll }) {
    printAll(await asMe(args, (hub, me) => releaseFiles(hub, me, args.path)), (freed) =>
      freed.length > 0
        ? `released ${listed([...new Set(freed.map(({ path }) => path))])}`
        : `nothing of yours is left at ${listed(args.path)}`,
    );
  },
});
