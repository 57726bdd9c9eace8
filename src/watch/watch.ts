import { TimeoutError } from "../errors.ts";
import { SupersededError } from "../hub/errors.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { deliver } from "./deliver.ts";
import type { Sink } from "./sink.ts";
import { Stop, signalExitCode } from "./stop.ts";

export interface WatchOptions {
  sink: Sink;
  ack: boolean;
  count?: number;
  timeoutMs?: number;
}

/** Streams `me`'s mail into a sink until something ends it. Gives the exit code. */
export async function watch(hub: Hub, me: Actor, { sink, ack, count, timeoutMs }: WatchOptions): Promise<number> {
  const bounded = count !== undefined || timeoutMs !== undefined;
  using stop = new Stop<"superseded">(sink, timeoutMs);
  await hub.join(me, []);
  const stream = bounded ? undefined : { key: String(process.pid), instance: null };
  const reader = await hub.read(me, { peek: !ack, stream });
  stop.when(async () => ((await reader.superseded()) ? "superseded" : undefined));
  try {
    const { delivered, end } = await deliver({ reader, sink, follow: true, ack, count, signal: stop.signal });
    if (end === "stopped" && stop.reason === "timeout" && delivered < (count ?? 1)) {
      throw new TimeoutError(count ? `timed out with ${delivered} of ${count} messages` : "timed out with no mail");
    }
    return signalExitCode(stop.reason) ?? 0;
  } catch (error) {
    if (error instanceof SupersededError) return 0;
    throw error;
  } finally {
    await reader.close();
  }
}
