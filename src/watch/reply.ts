import { stdoutChannel } from "../delivery/channels/stdout.ts";
import { lineFormat } from "../delivery/frame.ts";
import type { Channel } from "../delivery/loop.ts";
import { deliver } from "../delivery/loop.ts";
import { BelayError, TimeoutError } from "../errors.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { outputKind } from "../runtime/output.ts";
import { asFlag } from "../text/as-flag.ts";
import { GuardedChannel } from "./binding/guarded-channel.ts";
import { followMyAgent } from "./binding/owner.ts";
import { whyNoReply } from "./no-reply.ts";
import { Stop, signalExitCode } from "./stop.ts";

const discard: Channel = { put: async () => 1, gone: () => false };

interface ReplyOptions {
  timeoutMs: number;
  json: boolean;
  orFinal: boolean;
  /** Called once the name's other readers leave the reply alone. */
  waiting(): Promise<void>;
}

/** Prints the first reply to message `id`, and marks it. Gives the exit code. */
export async function awaitReply(hub: Hub, me: Actor, id: string, { timeoutMs, json, orFinal, waiting }: ReplyOptions) {
  // Once its agent has died, the reply would go to a file that nobody reads.
  const died = followMyAgent();
  const reader = await hub.read(me, { repliesTo: id, ...(orFinal && { orFinal }) });
  try {
    await waiting();
    // A script may want only the exit code. Then nobody has read the reply, and it stays pending.
    const shown = outputKind() !== "nowhere";
    const channel = new GuardedChannel(shown ? stdoutChannel(lineFormat(json)) : discard, died);
    using stop = new Stop<"owner died">(channel, timeoutMs);
    stop.when(() => (died() ? "owner died" : undefined));
    const { end } = await deliver({ reader, channel, follow: true, ack: shown, count: 1, signal: stop.signal });
    if (end === "count") return 0;
    const hint = `the message was sent, and a later reply will be in: belay inbox ${asFlag(me.name)}`;
    if (stop.reason === "timeout") {
      const clues = await whyNoReply(hub, me, id);
      throw new TimeoutError(`no reply to ${id} came in time`, { hint: [...clues, hint].join("\n  ") });
    }
    if (died()) throw new BelayError(`the agent that was waiting for a reply to ${id} has exited`, { hint });
    return signalExitCode(stop.reason) ?? 0;
  } finally {
    await reader.close();
  }
}
