import type { ConsumerInfo } from "@nats-io/jetstream";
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

export async function makeConsumer(line: Line, { patienceMs }: Attempt, cursor: number) {
  const { stream } = namesOf(line.team);
  const jetstream = line.jetstream(patienceMs);
  const { consumers } = await jetstream.jetstreamManager(false);
  const ask = () =>
    consumers.add(stream, {
      description: `Belay on ${line.machine.name}`,
      deliver_policy: "by_start_sequence",
      // The entry at the cursor comes again, to show that this is still the same stream.
      opt_start_seq: Math.max(cursor, 1),
      ack_policy: "all",
      max_ack_pending: commitsInFlight * commitEntriesMax,
      inactive_threshold: nanos(abandonedMs),
      mem_storage: true,
      num_replicas: 1,
    });
  const asked: Promise<ConsumerInfo>[] = [];
  let made: ConsumerInfo | undefined;
  try {
    while (!made) {
      asked.push(ask());
      made = await line.unlessCut(Promise.race([...asked, pause(askAgainMs).then(() => undefined)]));
    }
    return jetstream.consumers.getConsumerFromInfo(made);
  } finally {
    for (const answer of asked) {
      answer.then((spare) => spare !== made && consumers.delete(stream, spare.name)).catch(() => {});
    }
  }
}
