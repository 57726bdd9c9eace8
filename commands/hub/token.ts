import { requireOperator } from "../../src/agents/operator.ts";
import { command } from "../../src/cli/command.ts";
import { UsageError } from "../../src/errors.ts";
import { Name } from "../../src/hub/names.ts";
import { withTokens } from "../../src/serve/with-tokens.ts";
import { oneLine } from "../../src/text/escape.ts";
import { plural } from "../../src/text/table.ts";

export default command({
  meta: { name: "token", description: "Make a token that speaks as one name over HTTP, or revoke a name's tokens" },
  examples: ["BELAY_TOKEN=$(belay hub token bob)", "belay hub token ana --operator", "belay hub token bob --revoke"],
  args: {
    name: { type: "positional", required: true, schema: Name, description: "A registered member" },
    operator: { type: "boolean", description: "It may also read all mail, and act on agents. For people only" },
    revoke: { type: "boolean", description: "End all of the name's tokens, and their open streams" },
  },
  async run({ args, print }) {
    const { operator } = args;
    if (operator && args.revoke) {
      throw new UsageError("--revoke ends all of a name's tokens, of either kind", { hint: "leave out --operator" });
    }
    if (operator) requireOperator("make an operator's token");
    await withTokens(async (tokens) => {
      if (!args.revoke) return print(await tokens.make(args.name, { operator }), ({ token }) => token);
      print(await tokens.revoke(args.name), ({ name, revoked }) =>
        oneLine(`revoked ${plural(revoked, "token")} of ${name}`),
      );
    });
  },
});
