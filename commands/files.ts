import { command } from "../src/cli/command.ts";
import { withHub } from "../src/cli/with-hub.ts";
import { log } from "../src/log.ts";
import { projectOf } from "../src/setup/settings.ts";
import { formatFiles } from "../src/team/files/format.ts";
import { listFiles, pathsIn, projectHere } from "../src/team/files/manage.ts";

export default command({
  meta: { name: "files", description: "Show who is editing or holding which files" },
  examples: ["belay files", "belay files src/parser", "belay files hold src/parser"],
  args: {
    path: {
      type: "positional",
      required: false,
      many: true,
      valueHint: "path",
      description: "Only these files or folders",
    },
  },
  subCommands: {
    hold: () => import("./files/hold.ts"),
    release: () => import("./files/release.ts"),
  },
  async run({ args, printAll }) {
    const project = args.path.length > 0 ? projectOf(process.cwd()) : projectHere();
    const paths = project && args.path.length > 0 ? pathsIn(project, args.path) : undefined;
    const { files, partial } = await withHub((hub) => listFiles(hub, { project, paths }));
    if (partial) await log.info("only holds are shown, since edits are in a store that cannot be read from here");
    printAll(files, (all) => (partial && all.length === 0 ? "" : formatFiles(all, project !== undefined)));
  },
});
