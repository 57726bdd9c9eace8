import type { Message } from "../../hub/hub.ts";
import { batchBytesMax } from "../../hub/limits.ts";
import { jsonLine } from "../../text/escape.ts";
import { pageCharactersMax, pageMessagesMax } from "../limits.ts";
import type { Source } from "./source.ts";

async function* pieces(history: AsyncIterable<Message>): AsyncGenerator<string, undefined> {
  let text = '{"messages":[';
  let count = 0;
  let characters = 0;
  let more = false;
  for await (const message of history) {
    more = count >= pageMessagesMax || characters > pageCharactersMax;
    if (more) break;
    text += (count++ > 0 ? "," : "") + jsonLine(message);
    characters += message.body.length;
    if (text.length < batchBytesMax) continue;
    yield text;
    text = "";
  }
  yield `${text}],"more":${more}}`;
}

/** `{messages, more}`, written a batch at a time, so that a client that stalls does not hold a whole page. */
export async function historySource(history: AsyncIterable<Message>): Promise<Source> {
  const rest = pieces(history);
  // A bad query fails here, while the status can still say so.
  const first = [await rest.next()];
  return {
    events: false,
    next: async () => (first.pop() ?? (await rest.next())).value,
    async close() {
      await rest.return(undefined);
    },
  };
}
