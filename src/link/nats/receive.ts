/**
 * Reads the stream from the place kept in the mail store. The consumer holds nothing that matters, so at any doubt it
 * is dropped and another is made.
 */
import type { JsMsg } from "@nats-io/jetstream";
import { applyEntries, type Entry } from "../apply/entries.ts";
import { transact } from "../apply/transaction.ts";
import { sealedBy } from "../envelope.ts";
import { startOver } from "../gaps.ts";
import { partHeader } from "../pieces.ts";
import { warnOf } from "../problems.ts";
import type { Attempt } from "../troubles.ts";
import { Arrivals, commitBytesMax, commitsInFlight } from "./arrivals.ts";
import { makeConsumer } from "./consumer.ts";
import type { Line } from "./line.ts";
import { findPlace, watchProgress } from "./place.ts";

/** The client pulls this many at a time when it is limited by bytes. A server that allows fewer would send none. */
const clientBatch = 100;

function entryOf({ seq, timestampNanos, headers, data }: JsMsg): Entry {
  return { seq, time: timestampNanos, part: headers?.get(partHeader) || undefined, bytes: data };
}

async function follow(line: Line, attempt: Attempt, signal: AbortSignal): Promise<void> {
  const { hub, nats } = line;
  const start = await findPlace(line, attempt);
  const {
    consumer,
    config: { max_ack_pending = 1, max_batch = clientBatch },
  } = await makeConsumer(line, attempt, start.cursor);
  const arrivals = new Arrivals(signal, max_ack_pending, sealedBy(line.machine));
  const max_bytes = commitsInFlight * Math.max(commitBytesMax, nats.info?.max_payload ?? 0);
  const flow = await consumer.consume({
    ...(max_batch < clientBatch ? { max_messages: max_batch } : { max_bytes }),
    abort_on_missing_resource: true,
    callback: arrivals.add,
  });
  try {
    for (let delivered = 0; !signal.aborted; ) {
      const messages = await arrivals.take();
      if (messages.length === 0) continue;
      if (messages.some(({ info }) => info.deliverySequence !== ++delivered)) throw new Error("an entry went astray");
      const entries = messages.map(entryOf);
      if (entries.some(({ seq, time }) => seq === start.cursor && String(time) !== start.cursor_time)) {
        await warnOf(await transact(hub, () => startOver(hub.db, start.head)));
        throw new Error("the stream was replaced");
      }
      const problems = await applyEntries(hub, entries);
      messages.at(-1)?.ack();
      attempt.working();
      await warnOf(problems);
    }
  } finally {
    flow.stop();
    consumer.delete().catch(() => {});
  }
}

export async function keepReceiving(line: Line): Promise<void> {
  await line.troubles.keepTrying("receive changes", line.signal, async (attempt) => {
    const over = new AbortController();
    const end = () => over.abort();
    line.signal.addEventListener("abort", end);
    const following = follow(line, attempt, over.signal);
    try {
      await line.unlessCut(Promise.race([following, watchProgress(line, attempt, over.signal)]));
    } finally {
      line.signal.removeEventListener("abort", end);
      end();
      // Two at once could each move the cursor.
      await following.catch(() => {});
    }
  });
}
