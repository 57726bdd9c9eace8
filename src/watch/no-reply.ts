import { formatReceipts } from "../hub/format.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { oneLine } from "../text/escape.ts";
import { inTime } from "../time.ts";

/** An answer is among the asker's newest messages, and a busy name's whole history would be slow to read. */
const laterMessagesMax = 50;

/** The caller's time is already up, and a remote hub that is away would be tried for much longer. */
const lookMsMax = 1_000;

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
  return inTime(
    look(hub, me, id).catch(() => []),
    lookMsMax,
    () => [],
  );
}
