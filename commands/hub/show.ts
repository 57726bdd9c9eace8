import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { indented } from "../../src/delivery/frame.ts";
import { formatReceipts } from "../../src/hub/format.ts";
import type { TrackedMessage } from "../../src/hub/hub.ts";
import { oneLine } from "../../src/text/escape.ts";

function formatWhole({ id, at, from, to, kind, replyTo, receipts, body }: TrackedMessage): string {
  const headers = [`id: ${id}`, `at: ${at}`, `from: ${from}`, `${kind === "room" ? "room" : "to"}: ${to}`];
  if (replyTo) headers.push(`reply to: ${replyTo}`);
  headers.push(`receipts: ${formatReceipts(receipts)}`);
  return `${headers.map(oneLine).join("\n")}\n\n${indented(body)}`;
}

export default command({
  meta: { name: "show", description: "Print one whole message and its receipts" },
  examples: ["belay hub show 7k2m9xq4b1zt"],
  args: { id: { type: "positional", required: true, description: "A message's id" } },
  async run({ args, print }) {
    print(await withHub((hub) => hub.show(args.id)), formatWhole);
  },
});
