/** The one way that mail is read: claim a batch, put it into a channel, and mark what the far end took. */
import type { Message, Offer, Reader } from "../hub/hub.ts";
import type { Wait } from "../runtime/output.ts";
import { LockedError } from "../store/waiting.ts";
import { elapsedMs } from "../time.ts";

/** Enough to make a commit a small part of each message, and few to give back when a reader goes. */
const batchMessagesMax = 64;

/** A batch is given back after this long, well before its claim can lapse, and so that few marks are ever unwritten. */
const batchMs = 100;

export interface Handover extends Wait {
  /** Records markers for what is about to be written. Only for hosts that can show them. */
  offer(offers: Offer[]): Promise<void>;
}

/** A way to a reader. */
export interface Channel {
  /** Set if it takes a single `put`, of at most so many messages. */
  once?: number;
  /** Resolves when it may be given more. Mail is claimed only after that, so a wait here holds no claim. */
  ready?(signal?: AbortSignal): Promise<void>;
  /**
   * Hands over one or more of the leading messages, and gives how many the far end took. 0 ends the loop: the far end
   * has gone, or the signal aborted. "later" gives the batch back, and the loop goes on.
   */
  put(messages: [Message, ...Message[]], handover: Handover): Promise<number | "later">;
  /** Whether the far end has gone. Asked while no mail comes. */
  gone(): boolean;
  /** What a watcher is to do for it regularly. */
  upkeep?(): Promise<void>;
}

export interface Delivery {
  reader: Reader;
  channel: Channel;
  /** Wait for more when there is none. */
  follow: boolean;
  /** Mark what the channel took. */
  ack: boolean;
  count?: number;
  signal?: AbortSignal;
}

export interface Outcome {
  delivered: number;
  /** `refused`: the channel took no more. `stopped`: the signal aborted. */
  end: "empty" | "count" | "refused" | "stopped";
}

async function deliverBatch({ reader, channel, ack, signal }: Delivery, batch: Message[]) {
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
  // A reader that claims nothing cannot take the rest again, so it always keeps its batch.
  const keepsBatch = () => !ack || (!slowed && !channel.ready && elapsedMs() - start < batchMs);
  try {
    do {
      const rest = batch.slice(taken) as [Message, ...Message[]];
      const count = await channel.put(rest, { signal, slow, offer: (offers) => reader.offer(offers) });
      if (count === 0 || count === "later") return { taken, refused: count === 0 };
      taken += count;
    } while (taken < batch.length && !channel.once && !signal?.aborted && keepsBatch());
    return { taken, refused: false };
  } finally {
    await settle([]);
  }
}

/** The backlog first, then, if following, whatever comes. */
export async function deliver(delivery: Delivery): Promise<Outcome> {
  const { reader, channel, follow, ack, signal, count = Number.POSITIVE_INFINITY } = delivery;
  const messagesMax = channel.once ?? (!ack && channel.ready ? 1 : batchMessagesMax);
  let delivered = 0;
  do {
    await channel.ready?.(signal);
    const batch = await reader.take(Math.min(count - delivered, messagesMax)).catch((error) => {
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
    if (delivered >= count || (channel.once && delivered > 0)) return { delivered, end: "count" };
    // A long backlog never waits on anything, so timers and signals are let in here.
    await new Promise(setImmediate);
  } while (!signal?.aborted);
  return { delivered, end: "stopped" };
}
