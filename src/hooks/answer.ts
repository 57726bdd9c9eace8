/** A hook's output: the greeting, and as much mail as the host takes. */
import type { Reply } from "../hosts/hook-profile.ts";
import type { Hub } from "../hub/hub.ts";
import type { Session } from "../sessions/session.ts";
import type { Call } from "./call.ts";
import { wouldOvertake } from "./order.ts";
import { writeToHost } from "./stdio.ts";

/** Past 10,000 characters Claude shows only a preview and Grok clips, and Codex's limit is about 10,000 bytes. */
const textBytesMax = 9000;

/** More than fit, even of the shortest. */
const messagesMax = 400;

export interface Answer extends Reply {
  /** `waking`: only mail that may start or prolong a turn. */
  mail: "none" | "waking" | "all";
  watched: boolean;
}

/** Gives whether it handed over mail, which is marked only once it is written. */
export async function answer(
  hub: Hub,
  { profile, event, step }: Call,
  session: Session,
  { mail, watched, text, watch }: Answer,
) {
  const print = (reply: Reply) => writeToHost(profile.reply(event, step, reply));
  const { host, id, name } = session;
  const reader = mail === "none" ? undefined : await hub.read({ name }, { waking: mail === "waking" });
  try {
    const messages = (await reader?.take(messagesMax)) ?? [];
    if (!reader || messages.length === 0 || (await wouldOvertake(hub, name, watched))) {
      if (text || watch) print({ text, watch });
      return false;
    }
    const [{ parcel }, { outputKind, refuseNowhere }] = await Promise.all([
      import("../watch/sinks/fit.ts"),
      import("../runtime/output.ts"),
    ]);
    refuseNowhere(outputKind());
    const lead = text ? `${text}\n\n` : "";
    const { marker, ids, ...letters } = parcel(name, messages, textBytesMax - Buffer.byteLength(lead));
    const offer = { marker, session: `${host}:${id}`, via: step === "start" ? "start" : "hook" };
    await reader.offer(ids.map((id) => ({ id, ...offer })));
    print({ text: lead + letters.text, watch });
    await reader.settle(ids);
    return true;
  } finally {
    await reader?.close();
  }
}
