import * as v from "valibot";
import { historyFrame } from "../../../delivery/frame.ts";
import { UsageError } from "../../../errors.ts";
import type { Hub, LogQuery, Message } from "../../../hub/hub.ts";
import { bodyBytesMax } from "../../../hub/limits.ts";
import { LocalHub } from "../../../hub/local/local-hub.ts";
import { loadMessage } from "../../../hub/local/messages.ts";
import { Name } from "../../../hub/names.ts";
import { described } from "../../../hub/shapes.ts";
import { Duration } from "../../../text/values.ts";
import { wallMs } from "../../../time.ts";
import { Threads } from "../../threads/threads.ts";
import { bodyPart, fitting, heading, linesMax } from "../lines.ts";
import { tool, wholeNumber } from "../tool.ts";

/** Enough to follow a conversation, without spending a model's context on history that it did not ask for. */
const defaultLimit = 20;

function entry(message: Message, offset?: number): string {
  return `${historyFrame(message)}: ${bodyPart(message, offset)}`;
}

let lastSearch: Promise<unknown> = Promise.resolve();

/** A search can take seconds, in which the server must still hear a ping, another call or a signal. */
async function* find(hub: Hub, query: LogQuery & { limit: number }): AsyncIterable<Message> {
  if (!(hub instanceof LocalHub) || query.search === undefined) return yield* hub.log(query);
  const threads = new Threads(hub);
  const search = lastSearch.then(() => threads.run({ lane: "search", member: 0 }, "places", query, query.limit));
  lastSearch = search.finally(() => threads.close()).catch(() => {});
  for (const seq of await search) {
    const message = loadMessage(hub.db, seq);
    if (message) yield message;
  }
}

async function history(hub: Hub, query: LogQuery & { limit: number }): Promise<string> {
  const found: { id: string; line: string }[] = [];
  // One more than was asked for tells whether there is anything earlier.
  for await (const message of find(hub, { ...query, limit: query.limit + 1 })) {
    found.push({ id: message.id, line: entry(message) });
  }
  if (found.length === 0) return "No messages.";
  const newestFirst = found.slice(-query.limit).reverse();
  const lines = fitting(newestFirst.map(({ line }) => line)).reverse();
  const before = JSON.stringify({ before: found.at(-lines.length)?.id });
  const earlier = found.length > lines.length ? [`(There are earlier ones. For them, add: ${before})`] : [];
  return [heading, ...lines, ...earlier].join("\n");
}

export const log = tool({
  name: "log",
  description: "Read or search history, oldest first, or read one long message in parts. Marks nothing.",
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: {
    name: v.optional(described(Name, "A room's posts, or what a member sent and was sent")),
    since: v.optional(described(Duration, "Only the last so long, such as 10m or 2h")),
    limit: v.optional(described(wholeNumber(1, linesMax), `Only the newest so many; ${defaultLimit} unless given`)),
    search: v.optional(described(v.string(), 'All of these words, "a phrase" or prefix*')),
    thread: v.optional(described(v.string(), "The id of any message in the thread")),
    before: v.optional(described(v.string(), "Only messages before the one with this id")),
    id: v.optional(described(v.string(), "Only the message with this id")),
    offset: v.optional(described(wholeNumber(0, bodyBytesMax), "With id: the character of its body to start at")),
  },
  async run({ id, offset, name, since, limit = defaultLimit, ...filters }, { hub }) {
    if (id !== undefined) return { text: `${heading}\n${entry(await hub.show(id), offset)}` };
    if (offset) throw new UsageError('"offset" needs "id"', { hint: 'to page through history, use "before"' });
    const from = since === undefined ? undefined : wallMs() - since;
    return { text: await history(hub, { ...filters, about: name, since: from, limit }) };
  },
});
