import type { Message, Reader } from "../hub/hub.ts";
import { LockedError } from "../store/waiting.ts";
import { elapsedMs } from "../time.ts";
import type { Sink } from "./sink.ts";

/** Enough to make a commit a small part of each message, and few to give back when a reader goes. */
const batchMessagesMax = 64;

/** A batch is given back after this long, well before its claim can lapse, and so that few marks are ever unwritten. */
const batchMs = 100;

export interface Delivery {
  reader: Reader;
  sink: Sink;
  /** Wait for more when there is none. */
  follow: boolean;
  /** Mark what the sink took. */
  ack: boolean;
  count?: number;
  signal?: AbortSignal;
}

export interface Outcome {
  delivered: number;
  /** `refused`: the sink took no more. `stopped`: the signal aborted. */
  end: "empty" | "count" | "refused" | "stopped";
}

async function deliverBatch({ reader, sink, ack, signal }: Delivery, batch: Message[]) {
  const ids = batch.map(({ id }) => id);
  const start = elapsedMs();
  let taken = 0;
  let settled = 0;
  const settle = async (keep: string[]) => {
    if (ack) await reader.settle(ids.slice(settled, taken), keep);
    settled = taken;
  };
  let slowed = false;
  const slow = () => {
    // While one line waits, what went before it is marked, and other senders' mail is free for other readers.
    slowed = true;
    return settle(ids.slice(taken, taken + 1));
  };
  try {
    do {
      const rest = batch.slice(taken) as [Message, ...Message[]];
      const count = await sink.put(rest, { signal, slow, offer: (offers) => reader.offer(offers) });
      if (count === 0) return { taken, refused: true };
      taken += count;
      // A reader that claims nothing cannot take the rest again, so it keeps its batch.
    } while (
      taken < batch.length &&
      !signal?.aborted &&
      (!ack || (!slowed && !sink.ready && elapsedMs() - start < batchMs))
    );
    return { taken, refused: false };
  } finally {
    await settle([]);
  }
}

/** The one read path: backlog first, then, if following, whatever comes. */
export async function deliver(delivery: Delivery): Promise<Outcome> {
  const { reader, sink, follow, ack, signal, count = Number.POSITIVE_INFINITY } = delivery;
  let delivered = 0;
  do {
    await sink.ready?.(signal);
    const limit = Math.min(count - delivered, !ack && sink.ready ? 1 : batchMessagesMax);
    const batch = await reader.take(limit).catch((error) => {
      // A reader that waits for mail outwaits a lock too.
      if (!(follow && error instanceof LockedError)) throw error;
    });
    if (!batch) continue;
    if (batch.length === 0) {
      if (!follow) return { delivered, end: "empty" };
      await reader.changed(signal);
      continue;
    }
    const { taken, refused } = await deliverBatch(delivery, batch);
    delivered += taken;
    if (refused) return { delivered, end: signal?.aborted ? "stopped" : "refused" };
    if (delivered >= count) return { delivered, end: "count" };
    // A long backlog never waits on anything, so timers and signals are let in here.
    await new Promise(setImmediate);
  } while (!signal?.aborted);
  return { delivered, end: "stopped" };
}
