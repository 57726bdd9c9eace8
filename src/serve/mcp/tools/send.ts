import * as v from "valibot";
import { formatReceipts } from "../../../hub/format.ts";
import { Name } from "../../../hub/names.ts";
import { oneLine } from "../../../text/escape.ts";
import { described, tool } from "../tool.ts";

/** Past this, a room's recipients are counted instead of named. */
const namedMax = 50;

export const send = tool({
  name: "send",
  description: "Send a message to a colleague or a room. Success means that it is stored, and kept until they read it.",
  annotations: { destructiveHint: false, openWorldHint: false },
  input: {
    to: described(Name, "A name or a room; the who tool lists them"),
    body: described(v.string(), "The message. In a room, @name calls on one member"),
    replyTo: v.optional(described(v.string(), "The id of the message that this answers")),
    key: v.optional(described(v.string(), "Any label of yours; a retry with the same key stores nothing twice")),
  },
  async run(draft, { hub, me }) {
    const { id, to, receipts } = await hub.send(await me(), draft);
    const owed = receipts.length > namedMax ? `owed to ${receipts.length} members` : formatReceipts(receipts);
    return { text: `sent ${id} to ${oneLine(to)}: ${owed}` };
  },
});
