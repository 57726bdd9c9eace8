import * as v from "valibot";
import { type AnyCommand, command } from "../src/cli/command.ts";
import { complete } from "../src/completions/complete.ts";
import { scripts, shells } from "../src/completions/scripts.ts";

const Shell = v.pipe(v.string(), v.toLowerCase(), v.picklist(shells, `the shells are ${shells.join(", ")}`));

export default (root: AnyCommand) =>
  command({
    meta: { name: "completions", description: "Print the script that makes a shell complete Belay's commands" },
    examples: [
      'eval "$(belay completions bash)"',
      "source <(belay completions zsh)",
      "belay completions fish > ~/.config/fish/completions/belay.fish",
    ],
    args: { shell: { type: "positional", required: true, schema: Shell, description: shells.join(", ") } },
    // The script calls this with the words typed so far.
    passthrough: "words",
    async run({ args: { shell }, rest, print }) {
      if (rest.length === 0) return print({ shell, script: scripts[shell] }, ({ script }) => script);
      for (const offer of await complete(root, rest)) print(offer, ({ word, about }) => `${word}\t${about}`);
    },
  });
