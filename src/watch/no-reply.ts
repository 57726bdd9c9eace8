/** What a `send --wait` can say of a reply that does not come. */
import { textLine } from "../delivery/frame.ts";
import { formatReceipts } from "../hub/format.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { isSilenceOn } from "../hub/owed/silence.ts";
import { log } from "../log.ts";
import { changes } from "../status/follow.ts";
import { oneLine } from "../text/escape.ts";
import { pause } from "../time.ts";

/** An answer is among the asker's newest messages, and a busy name's whole history would be slow to read. */
const laterMessagesMax = 50;

/** The caller's time is already up, and a remote hub that is away would be tried for much longer. */
const lookMsMax = 1_000;

/** A busy team changes all the time, and a remote hub is asked at each look. */
const silenceRestMs = 1_000;

async function look(hub: Hub, me: Actor, id: string): Promise<string[]> {
  const { receipts } = await hub.show(id);
  const clues = [`it is ${formatReceipts(receipts)}`];
  for await (const later of hub.log({ about: me.name, after: id, limit: laterMessagesMax })) {
    if (later.replyTo !== null || sameName(later.from, me.name)) continue;
    if (!receipts.some(({ name }) => sameName(name, later.from))) continue;
    return [...clues, oneLine(`${later.from} has since written to you without --reply-to: belay hub show ${later.id}`)];
  }
  return clues;
}

/** How far a question got, and whether one of those asked wrote back without naming it. Nothing if the hub cannot say. */
export function whyNoReply(hub: Hub, me: Actor, id: string): Promise<string[]> {
  return Promise.race([look(hub, me, id).catch(() => []), pause(lookMsMax).then(() => [])]);
}

/** Shows Belay's word that the agent was reminded in vain, which would otherwise lie unread until the wait is over. */
export async function warnOfSilence(hub: Hub, me: Actor, id: string, signal: AbortSignal): Promise<void> {
  let after = id;
  for await (const _ of changes(hub, { signal })) {
    for await (const later of hub.log({ about: me.name, after })) {
      if (isSilenceOn(id, later)) return log.warn(textLine(later));
      after = later.id;
    }
    await pause(silenceRestMs, signal);
  }
}
