import * as v from "valibot";
import { frame } from "../../../delivery/frame.ts";
import { type Channel, deliver } from "../../../delivery/loop.ts";
import type { Message } from "../../../hub/hub.ts";
import { sameName } from "../../../hub/names.ts";
import { described } from "../../../hub/shapes.ts";
import { after } from "../../../time.ts";
import { bodyPart, fitting, heading, linesMax } from "../lines.ts";
import { type Answer, tool, wholeNumber } from "../tool.ts";

/** Hosts give up on a call after a minute. */
const waitSecondsMax = 50;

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
    async function text(lines: string[]): Promise<string> {
      const unread = (await hub.who()).find(({ name }) => sameName(name, actor.name))?.unread ?? 0;
      const parts = lines.length > 0 ? [heading, ...lines] : ["No new messages."];
      if (await reader.heldBack())
        parts.push("(Another reader has claimed some mail; what it does not take comes back.)");
      else if (unread > lines.length)
        parts.push(`(${unread - lines.length} more pending${peek ? "" : "; call inbox again"}.)`);
      return parts.join("\n");
    }
    // The call is answered from inside the loop, which goes on once it is known whether the host read the answer.
    const answer = Promise.withResolvers<Answer>();
    async function put(messages: Message[]): Promise<number> {
      const lines = fitting(messages.values().map((message) => `${frame(message)}: ${bodyPart(message)}`));
      const read = Promise.withResolvers<boolean>();
      const after = async (taken: boolean) => {
        read.resolve(taken);
        await done;
      };
      answer.resolve({ text: await text(lines), after });
      return (await read.promise) ? lines.length : 0;
    }
    const channel: Channel = { once: limit, put, gone: () => false };
    const late = new AbortController();
    using _ = { [Symbol.dispose]: after(wait * 1000, () => late.abort()) };
    const stop = AbortSignal.any([signal, late.signal]);
    const done: Promise<Answer> = deliver({ reader, channel, follow: wait > 0, ack: !peek, signal: stop })
      .then(async ({ delivered }) => ({ text: delivered > 0 ? "" : await text([]) }))
      .finally(() => reader.close());
    return await Promise.race([answer.promise, done]);
  },
});
