import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { holdFiles } from "../../src/team/files/manage.ts";
import { listed } from "../../src/team/files/wording.ts";

export default command({
  meta: { name: "hold", description: "Keep files or folders for yourself, in this worktree" },
  examples: ["belay files hold src/parser package.json"],
  args: {
    path: {
      type: "positional",
      required: true,
      many: true,
      valueHint: "path",
      description: "Files or folders, which need not exist",
    },
    task: { type: "string", valueHint: "task", description: "Until this task of yours closes, and not your oldest" },
  },
  async run({ args, printAll }) {
    printAll(await asMe(args, (hub, me) => holdFiles(hub, me, args.path, args.task)), (held) => {
      const task = held[0]?.task;
      return `holding ${listed(held.map(({ path }) => path))}${task ? `, until task ${task} is closed` : ""}`;
    });
  },
});
