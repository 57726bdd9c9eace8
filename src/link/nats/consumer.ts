import { type ConsumerInfo, JetStreamApiError } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { pause } from "../../time.ts";
import type { Attempt } from "../troubles.ts";
import { commitEntriesMax, commitsInFlight } from "./arrivals.ts";
import type { Line } from "./line.ts";
import { namesOf } from "./stream.ts";

/** How long NATS keeps the consumer of a link that was killed. */
const abandonedMs = 60_000;

/** A cluster may give a consumer to a server that is down, and then never answers. So another is asked for this often. */
const askAgainMs = 600;

/** JetStream's code for asking for more unacknowledged messages than the server or account allows. */
const windowTooWide = 10121;

export async function makeConsumer(line: Line, { patienceMs }: Attempt, cursor: number) {
  const { stream } = namesOf(line.team);
  const jetstream = line.jetstream(patienceMs);
  const { consumers } = await jetstream.jetstreamManager(false);
  const add = (window?: number) =>
    consumers.add(stream, {
      description: `Belay on ${line.machine.name}`,
      deliver_policy: "by_start_sequence",
      // The entry at the cursor comes again, to show that this is still the same stream.
      opt_start_seq: Math.max(cursor, 1),
      ack_policy: "all",
      max_ack_pending: window,
      inactive_threshold: nanos(abandonedMs),
      mem_storage: true,
      num_replicas: 1,
    });
  // Left to the server, the window keeps to its limits, but is too narrow for a quick catch-up.
  const ask = () =>
    add(commitsInFlight * commitEntriesMax).catch((error) => {
      if (error instanceof JetStreamApiError && error.code === windowTooWide) return add();
      throw error;
    });
  const asked: Promise<ConsumerInfo>[] = [];
  let made: ConsumerInfo | undefined;
  try {
    while (!made) {
      asked.push(ask());
      made = await line.unlessCut(Promise.race([...asked, pause(askAgainMs).then(() => undefined)]));
    }
    return { consumer: jetstream.consumers.getConsumerFromInfo(made), config: made.config };
  } finally {
    for (const answer of asked) {
      answer.then((spare) => spare !== made && consumers.delete(stream, spare.name)).catch(() => {});
    }
  }
}
