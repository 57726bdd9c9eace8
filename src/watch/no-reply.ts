import { formatReceipts } from "../hub/format.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { oneLine } from "../text/escape.ts";
import { inTime } from "../time.ts";

/** An answer is among the asker's newest messages, and a busy name's whole history would be slow to read. */
const laterMessagesMax = 50;

/** The caller's time is already up, and a remote hub that is away would be tried for much longer. */
const lookMsMax = 1_000;

async function* clues(hub: Hub, me: Actor, id: string): AsyncGenerator<string> {
  const { receipts } = await hub.show(id);
  yield `it is ${formatReceipts(receipts)}`;
  for await (const later of hub.log({ about: me.name, after: id, limit: laterMessagesMax })) {
    if (later.replyTo !== null || sameName(later.from, me.name)) continue;
    if (!receipts.some(({ name }) => sameName(name, later.from))) continue;
    yield oneLine(`${later.from} has since written to you without --reply-to: belay hub show ${later.id}`);
    return;
  }
}

/** How far a question got, and whether one of those asked wrote back without naming it: as much as the hub says in time. */
export async function whyNoReply(hub: Hub, me: Actor, id: string): Promise<string[]> {
  const found: string[] = [];
  const look = async () => {
    for await (const clue of clues(hub, me, id)) found.push(clue);
  };
  await inTime(look(), lookMsMax, () => {}).catch(() => {});
  return found;
}
