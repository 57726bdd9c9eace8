/**
 * Sends the queue, one batch at a time. The next batch waits for this one's acknowledgement and a retry starts from the
 * head of the queue, so no change can first reach the stream before one that was made earlier.
 */
import { headers } from "@nats-io/transport-node";
import { Wakeup } from "../../wakeup.ts";
import { seal } from "../envelope.ts";
import { type Batch, nextBatch } from "../outbox.ts";
import { partHeader, split } from "../pieces.ts";
import { warnOf } from "../problems.ts";
import { untilPulseMs } from "../pulse.ts";
import { noteSent, type Sent } from "../sent.ts";
import type { Attempt } from "../troubles.ts";
import type { Line } from "./line.ts";
import { namesOf } from "./stream.ts";

/** Small enough for a slow network to move in a few seconds. */
const partBytesMax = 512 * 1024;

/** NATS counts headers as part of the payload. */
const headerBytes = 256;

/** Gives its last entry. */
async function publish(line: Line, bytes: Uint8Array, streamLimit: number, { patienceMs }: Attempt) {
  const limits = [partBytesMax, line.nats.info?.max_payload ?? 0, streamLimit].filter((limit) => limit > 0);
  const jetstream = line.jetstream(patienceMs);
  let sent: Sent | undefined;
  for (const part of split(bytes, Math.max(Math.min(...limits) - headerBytes, headerBytes))) {
    const labels = headers();
    if (part.label) labels.set(partHeader, part.label);
    const { seq } = await line
      .unlessCut(jetstream.publish(namesOf(line.team).changes, part.bytes, { headers: labels }))
      .catch((error) => {
        // That is the client's word for any publish that no server takes.
        throw error.name === "JetStreamNotEnabled" ? new Error("no server leads the stream") : error;
      });
    sent = { seq, bytes: part.bytes };
  }
  return sent;
}

/** Once the link is told to stop, ends when the queue is empty or at the first failure. */
export async function keepSending(line: Line): Promise<void> {
  const { hub, signal, machine } = line;
  const wakeup = new Wakeup();
  const unlisten = hub.bell.listen("mail", wakeup.ring);
  signal.addEventListener("abort", wakeup.ring);
  /** The last batch that JetStream has acknowledged. A store that cannot delete it must not fill the stream with copies. */
  let acknowledged: { batch: Batch; sent: Sent | undefined } | undefined;
  await line.troubles.keepTrying("send changes", signal, async (attempt) => {
    const { config } = await line.stream(attempt.patienceMs);
    for (;;) {
      const batch = acknowledged?.batch ?? nextBatch(hub.db);
      if (batch) {
        if (!acknowledged && batch.changes.length > 0) {
          acknowledged = {
            batch,
            sent: await publish(line, seal(machine, batch.changes), config.max_msg_size, attempt),
          };
        }
        const refused = await noteSent(hub.db, batch, acknowledged?.sent);
        acknowledged = undefined;
        await warnOf(refused);
      }
      attempt.working();
      if (!batch && signal.aborted) return;
      // A writer can die before it rings the bell, and an older Belay rings only for a send.
      if (!batch) await wakeup.rest(untilPulseMs());
    }
  });
  unlisten();
}
