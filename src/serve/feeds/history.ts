import { batchBytesMax } from "../../hub/limits.ts";
import { loadMessage } from "../../hub/local/messages.ts";
import type { Database } from "../../store/database.ts";
import { jsonLine } from "../../text/escape.ts";
import { pageCharactersMax, pageMessagesMax } from "../limits.ts";
import type { Source } from "./source.ts";

function* pieces(db: Database, places: number[]): Generator<string, undefined> {
  let text = '{"messages":[';
  let count = 0;
  let characters = 0;
  let more = false;
  for (const [index, seq] of places.entries()) {
    more = index >= pageMessagesMax || characters > pageCharactersMax;
    if (more) break;
    const message = loadMessage(db, seq);
    if (!message) continue;
    text += (count++ > 0 ? "," : "") + jsonLine(message);
    characters += message.body.length;
    if (text.length < batchBytesMax) continue;
    yield text;
    text = "";
  }
  yield `${text}],"more":${more}}`;
}

/**
 * `{messages, more}`, written a batch at a time, so that a client that stalls does not hold a whole page. One place more
 * than a page holds says that there is more.
 */
export function historySource(db: Database, places: number[]): Source {
  const rest = pieces(db, places);
  return { events: false, next: async () => rest.next().value, close: async () => {} };
}
