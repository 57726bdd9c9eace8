import type { Channel } from "../delivery/loop.ts";
import { deliver } from "../delivery/loop.ts";
import { BelayError, TimeoutError } from "../errors.ts";
import { SupersededError } from "../hub/errors.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { kernel } from "../runtime/kernel.ts";
import { type Binding, type BindingRequest, bind } from "./binding/bind.ts";
import { endingOf, logExit, logFailure } from "./binding/exits.ts";
import { GuardedChannel } from "./binding/guarded-channel.ts";
import { hasDied } from "./binding/owner.ts";
import { Stop, signalExitCode } from "./stop.ts";

interface WatchOptions extends BindingRequest {
  channel: Channel | ((binding: Binding) => Channel | Promise<Channel>);
  ack: boolean;
  count?: number;
  timeoutMs?: number;
  /** Give nothing while all that is pending is held back as part of a loop. True unless the watch is bounded. */
  waking?: boolean;
  /** One more reason to end, asked about regularly. Its words go into the exit log. */
  until?(): Promise<string | undefined> | string | undefined;
}

/** Gives why it ended, and how many messages it delivered. */
async function stream(hub: Hub, me: Actor, options: WatchOptions, binding: Binding) {
  const { ack, count, timeoutMs, until } = options;
  const { owner, key, instance, project } = binding;
  const bounded = count !== undefined || timeoutMs !== undefined;
  const died = () => owner !== undefined && hasDied(owner);
  const channel = new GuardedChannel(
    typeof options.channel === "function" ? await options.channel(binding) : options.channel,
    died,
  );
  // Before signals are taken over, since a hub that is away keeps this trying for a long time.
  await hub.join(me, []);
  using stop = new Stop<string>(channel, timeoutMs);
  // Before reading, since an orphan may hold this very name.
  if (!bounded) await (await import("../reap/reap.ts")).reapAround({ project, name: me.name });
  const reader = await hub.read(me, {
    peek: !ack,
    waking: options.waking ?? !bounded,
    stream: bounded ? undefined : { key, instance },
  });
  stop.when(() => (died() ? "owner died" : reader.stranded?.() ? "stranded" : undefined));
  if (owner) stop.on("owner died", (happened) => kernel.watchExit(owner.pid, happened));
  // An idle reader is woken by a takeover, so only one that is waiting on its far end has to ask.
  stop.when(async () => (channel.busy && (await reader.superseded()) ? "superseded" : undefined));
  if (until) stop.when(until);
  try {
    const delivery = { reader, channel, follow: true, ack, count, signal: stop.signal };
    const { delivered, end } = await deliver(delivery);
    if (end === "count") return { why: end, delivered };
    if (stop.reason === "stranded") {
      throw new BelayError("the mail store was deleted or replaced", { hint: "start the watcher again" });
    }
    // An owner's death often closes the output too, and is the better explanation.
    const why = stop.reason ?? "reader closed";
    return { why: why === "reader closed" && died() ? "owner died" : why, delivered };
  } catch (error) {
    if (error instanceof SupersededError) return { why: "superseded", delivered: 0 };
    throw error;
  } finally {
    await reader.close();
  }
}

/** Binds to an owner, and streams `me`'s mail into a channel until something ends it. Gives the exit code. */
export async function watch(hub: Hub, me: Actor, options: WatchOptions): Promise<number> {
  const { name } = me;
  let bound: Awaited<ReturnType<typeof bind>> | undefined;
  try {
    bound = await bind(name, options);
    const { why, delivered } = await stream(hub, me, options, bound.binding);
    const { count } = options;
    if (why === "timeout" && delivered < (count ?? 1)) {
      throw new TimeoutError(count ? `timed out with ${delivered} of ${count} messages` : "timed out with no mail");
    }
    await logExit({ name, ...bound.binding }, endingOf(why), bound.record);
    return signalExitCode(why) ?? 0;
  } catch (error) {
    await logFailure({ name, host: options.host, ...bound?.binding }, error, bound?.record);
    throw error;
  }
}
