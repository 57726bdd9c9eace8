/** A hook's text enters the conversation at once, ahead of whatever waits in the host's own queue. */
import type { Hub } from "../hub/hub.ts";
import { isListeningHere } from "../hub/listening.ts";

/**
 * Whether earlier mail is queued in the host, by a watcher that will put the rest behind it. Ask while holding the
 * claim, since until then the watcher can queue more. `watched`: the session has a live watcher, or is about to.
 */
export async function wouldOvertake(hub: Hub, name: string, watched: boolean): Promise<boolean> {
  const ways = (await hub.unconfirmed({ name })).map(({ via }) => via);
  if (watched && ways.includes("wake")) return true;
  return ways.includes("monitor") && isListeningHere(await hub.who(), name);
}
