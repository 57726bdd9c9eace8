import { command } from "../src/cli/command.ts";
import { Host, HostMode } from "../src/hosts/names.ts";
import { hostNames } from "../src/hosts/profile.ts";
import { Name } from "../src/hub/names.ts";
import { rulesFor } from "../src/setup/rules.ts";

export default command({
  meta: { name: "rules", description: "Print the rules that an agent is given" },
  examples: ["belay rules codex", "belay rules claude --mode monitor --as bob"],
  args: {
    host: { type: "positional", required: true, schema: Host, description: hostNames.join(", ") },
    mode: { type: "string", valueHint: "mode", schema: HostMode, description: "live, turn or monitor (BETA)" },
    as: { type: "string", valueHint: "name", schema: Name, description: "Write them for this name" },
  },
  async run({ args, print }) {
    print(await rulesFor(args.host, { folder: process.cwd(), mode: args.mode, name: args.as }), ({ text }) => text);
  },
});
