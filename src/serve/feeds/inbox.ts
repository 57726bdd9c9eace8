import type { Actor, Hub } from "../../hub/hub.ts";
import { jsonLine } from "../../text/escape.ts";
import type { Source } from "./source.ts";

const batchMessagesMax = 256;

/** `{messages}`, written a batch at a time, so that a backlog of any length takes little memory. */
export async function inboxSource(hub: Hub, me: Actor, limit = Number.POSITIVE_INFINITY): Promise<Source> {
  const reader = await hub.read(me, { peek: true, backlogOnly: true });
  let given = 0;
  let ended = false;
  return {
    events: false,
    async next() {
      if (ended) return undefined;
      const batch = given < limit ? await reader.take(Math.min(limit - given, batchMessagesMax)) : [];
      ended = batch.length === 0;
      const lead = given === 0 ? '{"messages":[' : ended ? "" : ",";
      given += batch.length;
      return lead + (ended ? "]}" : batch.map(jsonLine).join(","));
    },
    close: () => reader.close(),
  };
}
