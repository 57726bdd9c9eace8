import { TimeoutError } from "../errors.ts";
import { SupersededError } from "../hub/errors.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { isMac } from "../runtime/libc.ts";
import { type Binding, type BindingRequest, bind } from "./binding/bind.ts";
import { endingOf, logExit, logFailure } from "./binding/exits.ts";
import { hasDied } from "./binding/owner.ts";
import { deliver } from "./deliver.ts";
import type { Sink } from "./sink.ts";
import { Stop, signalExitCode } from "./stop.ts";

/** While a backlog flows, the owner is looked at no more often than this. On macOS a look runs `ps`. */
const ownerLookMs = isMac ? 100 : 1;

export interface WatchOptions extends BindingRequest {
  sink: Sink | ((binding: Binding) => Sink | Promise<Sink>);
  ack: boolean;
  count?: number;
  timeoutMs?: number;
  /** Give nothing while all that is pending is held back as part of a loop. */
  waking?: boolean;
  /** One more reason to end, asked about regularly. Its words go into the exit log. */
  until?(): Promise<string | undefined> | string | undefined;
}

/** Mail that came between the owner's death and the next regular look would otherwise be marked, and never read. */
function whileAlive(sink: Sink, died: () => boolean): Sink {
  let lookedAt = Number.NEGATIVE_INFINITY;
  return {
    ready: sink.ready?.bind(sink),
    gone: () => sink.gone(),
    async put(messages, handover) {
      if (performance.now() - lookedAt > ownerLookMs) {
        if (died()) return 0;
        lookedAt = performance.now();
      }
      return sink.put(messages, handover);
    },
  };
}

/** Gives why it ended, and how many messages it delivered. */
async function stream(hub: Hub, me: Actor, options: WatchOptions, binding: Binding) {
  const { ack, count, timeoutMs, waking, until } = options;
  const { owner, key, instance, project } = binding;
  const bounded = count !== undefined || timeoutMs !== undefined;
  const died = () => owner !== undefined && hasDied(owner);
  const sink = typeof options.sink === "function" ? await options.sink(binding) : options.sink;
  using stop = new Stop<string>(sink, timeoutMs);
  // First, since an orphan may hold this very name.
  if (!bounded) await (await import("../reap/reap.ts")).reapAround({ project, name: me.name });
  await hub.join(me, []);
  const reader = await hub.read(me, { peek: !ack, waking, stream: bounded ? undefined : { key, instance } });
  stop.when(() => (died() ? "owner died" : undefined));
  stop.when(async () => ((await reader.superseded()) ? "superseded" : undefined));
  if (until) stop.when(until);
  try {
    const delivery = { reader, sink: whileAlive(sink, died), follow: true, ack, count, signal: stop.signal };
    const { delivered, end } = await deliver(delivery);
    if (end === "count") return { why: end, delivered };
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

/** Binds to an owner, and streams `me`'s mail into a sink until something ends it. Gives the exit code. */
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
