import { textLine } from "../delivery/frame.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { isSilenceOn } from "../hub/owed/silence.ts";
import { log } from "../log.ts";
import { pause } from "../time.ts";
import { changes } from "./follow.ts";

/** A busy team changes all the time, and a remote hub is asked at each look. */
const restMs = 1_000;

/** Shows Belay's word that the agent was reminded in vain, which would otherwise lie unread until the wait is over. */
export async function warnOfSilence(hub: Hub, me: Actor, id: string, signal: AbortSignal): Promise<void> {
  let after = id;
  for await (const _ of changes(hub, { signal })) {
    for await (const later of hub.log({ about: me.name, after })) {
      if (isSilenceOn(id, later)) return log.warn(textLine(later));
      after = later.id;
    }
    await pause(restMs, signal);
  }
}
