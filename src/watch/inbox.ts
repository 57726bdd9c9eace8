import type { Actor, Hub } from "../hub/hub.ts";
import { deliver } from "./deliver.ts";
import type { Sink } from "./sink.ts";

/** Gives what is pending now to `sink`. `heldBack` says that another reader has claimed some of it. */
export async function readInbox(hub: Hub, me: Actor, sink: Sink, { peek, limit }: { peek: boolean; limit?: number }) {
  const reader = await hub.read(me, { peek, backlogOnly: true });
  try {
    const { delivered, end } = await deliver({ reader, sink, follow: false, ack: !peek, count: limit });
    return { delivered, heldBack: end === "empty" && (await reader.heldBack()) };
  } finally {
    await reader.close();
  }
}
