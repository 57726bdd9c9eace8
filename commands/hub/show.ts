import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { disarm } from "../../src/delivery/frame.ts";
import { formatReceipts } from "../../src/hub/format.ts";
import type { TrackedMessage } from "../../src/hub/hub.ts";
import { oneLine, safeLines } from "../../src/text/escape.ts";

/** Every line of the body is indented, so that none can pass for a header or for another message. */
function formatWhole({ id, at, from, to, kind, replyTo, receipts, body }: TrackedMessage): string {
  const headers = [`id: ${id}`, `at: ${at}`, `from: ${from}`, `${kind === "room" ? "room" : "to"}: ${to}`];
  if (replyTo) headers.push(`reply to: ${replyTo}`);
  headers.push(`receipts: ${formatReceipts(receipts)}`);
  const text = disarm(safeLines(body.replaceAll("\r\n", "\n").replace(/\n$/, ""))).replace(/^(?=.)/gm, "  ");
  return `${headers.map(oneLine).join("\n")}\n\n${text}`;
}

export default command({
  meta: { name: "show", description: "Print one whole message and its receipts" },
  examples: ["belay hub show 7k2m9xq4b1zt"],
  args: { id: { type: "positional", required: true, description: "A message's id" } },
  async run({ args, print }) {
    print(await withHub((hub) => hub.show(args.id)), formatWhole);
  },
});
