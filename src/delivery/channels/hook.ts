/** A hook's output, which takes one batch. */
import type { Hooked } from "../../agents/record.ts";
import type { Hub } from "../../hub/hub.ts";
import { isListeningHere } from "../../hub/listening.ts";
import { wallMs } from "../../time.ts";
import { type Channel, deliver } from "../loop.ts";
import { type AtHook, plan } from "../plan.ts";

/** Past 10,000 characters Claude shows only a preview and Grok clips, and Codex's limit is about 10,000 bytes. */
const textBytesMax = 9000;

/** More than fit, even of the shortest. */
const messagesMax = 400;

/** Prints as much mail as the plan allows and the host takes, behind `lead`. Gives whether there was any. */
export async function handOverAtHook(
  hub: Hub,
  agent: Hooked,
  hook: AtHook,
  lead: string,
  print: (text: string) => void,
) {
  const { name, session, observed } = agent;
  const first = plan(observed, hook, wallMs());
  if (first.do !== "hand over") return false;
  const channel: Channel = {
    once: messagesMax,
    async put(messages, { offer }) {
      const offers = await hub.unconfirmed({ name });
      const listening = offers.some(({ via }) => via === "monitor") && isListeningHere(await hub.who(), name);
      const next = plan(observed, { ...hook, offers, listening }, wallMs());
      if (next.do === "offer again") return hub.redeliver({ name }, next.markers).then(() => "later");
      if (next.do !== "hand over") return 0;
      const [{ mailBatch }, { outputKind, refuseNowhere }] = await Promise.all([
        import("../batch.ts"),
        import("../../runtime/output.ts"),
      ]);
      refuseNowhere(outputKind());
      const { text, marker, ids } = mailBatch(name, messages, textBytesMax - Buffer.byteLength(lead));
      const via = hook.step === "start" ? "start" : "hook";
      await offer(ids.map((id) => ({ id, marker, session: `${session.host}:${session.id}`, via })));
      print(lead + text);
      return ids.length;
    },
    gone: () => false,
  };
  const reader = await hub.read({ name }, { waking: first.mail === "waking", midTurn: hook.step !== "turn-end" });
  try {
    return (await deliver({ reader, channel, follow: false, ack: true })).delivered > 0;
  } finally {
    await reader.close();
  }
}
