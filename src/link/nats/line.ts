import type { JetStreamClient, StreamInfo } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import type { Parts } from "../../hub/local/parts.ts";
import type { Machine } from "../changes.ts";
import type { Troubles } from "../troubles.ts";

/** What sending, receiving and announcing each work with. */
export interface Line {
  readonly hub: Parts;
  readonly nats: NatsConnection;
  readonly team: string;
  readonly machine: Machine;
  readonly troubles: Troubles;
  readonly signal: AbortSignal;
  jetstream(patienceMs: number): JetStreamClient;
  /** Asks for the stream as it is now, making it again if it has gone. */
  stream(patienceMs: number): Promise<StreamInfo>;
  /** Settles as `request` does, or fails as soon as the connection breaks or returns, since no answer will then come. */
  unlessCut<Result>(request: Promise<Result>): Promise<Result>;
}
