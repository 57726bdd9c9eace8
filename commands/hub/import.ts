import * as v from "valibot";
import { command } from "../../src/cli/command.ts";
import { withLocalHub } from "../../src/hub/open.ts";
import { readAgmsg } from "../../src/import/agmsg/read.ts";
import { type Imported, importSource } from "../../src/import/import.ts";
import { oneLine, quoted } from "../../src/text/escape.ts";
import { plural } from "../../src/text/table.ts";

const Tool = v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(["agmsg"], "only agmsg can be imported"));

function format({ dir, dryRun, ...done }: Imported & { dir: string; dryRun: boolean }): string {
  const names = `${plural(done.members, "member")}, ${plural(done.rooms, "room")}, ${plural(done.memberships, "membership")}`;
  const mail = `${plural(done.messages, "message")} (${done.unread} unread)`;
  return [
    `${dryRun ? "would add" : "added"} ${names} and ${mail} from ${dir}`,
    ...done.renamed.map(({ kind, from, to }) => `the ${kind} ${quoted(from)} is named ${to} here`),
    ...done.merged.map((name) => `${name} is in several teams, and has one inbox for all of them`),
    ...done.skipped.map(({ what, reason }) => `skipped ${what}: ${reason}`),
  ]
    .map(oneLine)
    .join("\n");
}

export default command({
  meta: {
    name: "import",
    description: "Bring over agmsg's teams, history and unread mail, leaving its files untouched",
  },
  examples: ["belay hub import agmsg --dry-run", "belay hub import agmsg"],
  args: {
    tool: { type: "positional", required: true, schema: Tool, description: "agmsg" },
    dir: { type: "positional", required: false, description: "Where it is installed (~/.agents/skills/agmsg)" },
    "dry-run": { type: "boolean", description: "Say what would be added, and add nothing" },
  },
  async run({ args, print }) {
    using stack = new DisposableStack();
    const [source, dryRun] = [await readAgmsg(args.dir, stack), args["dry-run"]];
    print({ dir: source.dir, dryRun, ...(await withLocalHub((hub) => importSource(hub, source, dryRun))) }, format);
  },
});
