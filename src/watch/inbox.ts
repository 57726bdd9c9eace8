import type { Channel } from "../delivery/loop.ts";
import { deliver } from "../delivery/loop.ts";
import type { Actor, Hub } from "../hub/hub.ts";

/** Gives what is pending now to `channel`. `heldBack` says that another reader has claimed some of it. */
export async function readInbox(
  hub: Hub,
  me: Actor,
  channel: Channel,
  { peek, limit }: { peek: boolean; limit?: number },
) {
  const reader = await hub.read(me, { peek, backlogOnly: true });
  try {
    const { delivered, end } = await deliver({ reader, channel, follow: false, ack: !peek, count: limit });
    return { delivered, heldBack: end === "empty" && (await reader.heldBack()) };
  } finally {
    await reader.close();
  }
}
