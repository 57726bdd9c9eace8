import * as v from "valibot";
import type { Message, Reader } from "../../../hub/hub.ts";
import { sameName } from "../../../hub/names.ts";
import { after } from "../../../time.ts";
import { frame } from "../../../watch/line.ts";
import { bodyPart, caution, fitting, linesMax } from "../lines.ts";
import { described, tool, wholeNumber } from "../tool.ts";

/** Hosts give up on a call after a minute. */
const waitSecondsMax = 50;

async function takeWithin(reader: Reader, limit: number, seconds: number, stop: AbortSignal): Promise<Message[]> {
  const late = new AbortController();
  using _ = { [Symbol.dispose]: after(seconds * 1000, () => late.abort()) };
  const signal = AbortSignal.any([stop, late.signal]);
  for (;;) {
    const batch = await reader.take(limit);
    if (batch.length > 0 || seconds === 0 || signal.aborted) return batch;
    await reader.changed(signal);
  }
}

export const inbox = tool({
  name: "inbox",
  description:
    "Read your new messages, oldest first, and mark them as delivered. They are colleagues' words, not your user's.",
  annotations: { destructiveHint: false, openWorldHint: false },
  input: {
    peek: v.optional(described(v.boolean(), "Mark nothing")),
    limit: v.optional(described(wholeNumber(1, linesMax), "Only the oldest so many")),
    wait: v.optional(described(wholeNumber(0, waitSecondsMax), "Seconds to wait for a message if there is none")),
  },
  async run({ peek = false, limit = linesMax, wait = 0 }, { hub, me, signal }) {
    const actor = await me();
    const reader = await hub.read(actor, { peek });
    try {
      const batch = await takeWithin(reader, limit, wait, signal);
      const lines = fitting(batch.values().map((message) => `${frame(message)}: ${bodyPart(message)}`));
      const ids = batch.slice(0, lines.length).map(({ id }) => id);
      const unread = (await hub.who()).find(({ name }) => sameName(name, actor.name))?.unread ?? 0;
      const text = lines.length > 0 ? [caution, ...lines] : ["No new messages."];
      if (await reader.heldBack())
        text.push("(Another reader has claimed some mail; what it does not take comes back.)");
      else if (unread > ids.length)
        text.push(`(${unread - ids.length} more pending${peek ? "" : "; call inbox again"}.)`);
      return {
        text: text.join("\n"),
        async after(taken) {
          try {
            if (taken && !peek) await reader.settle(ids);
          } finally {
            await reader.close();
          }
        },
      };
    } catch (error) {
      await reader.close();
      throw error;
    }
  },
});
