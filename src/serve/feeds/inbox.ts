import type { Actor } from "../../hub/hub.ts";
import type { LocalHub } from "../../hub/local/local-hub.ts";
import { reconnect } from "../../hub/local/membership.ts";
import { requireName } from "../../hub/local/names.ts";
import { LocalReader } from "../../hub/local/reader.ts";
import { jsonLine } from "../../text/escape.ts";
import type { Source } from "./source.ts";

const batchMessagesMax = 256;

/** `{messages}`, written a batch at a time, so that a backlog of any length takes little memory. */
export async function inboxSource(hub: LocalHub, me: Actor, limit = Number.POSITIVE_INFINITY): Promise<Source> {
  // Marking the name present may need the write lock, which a read does not wait for.
  reconnect(hub.db, hub.config, me).catch(() => {});
  const reader = await LocalReader.open(hub, requireName(hub.db, me.name, "member"), { peek: true, backlogOnly: true });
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
