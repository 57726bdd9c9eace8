/** `hub link`: keeps this machine's store and a team's stream in step, until a signal comes. */
import { hostname } from "node:os";
import { type JetStreamClient, jetstream } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { BelayError, errorMessage } from "../errors.ts";
import { followConfig } from "../hub/follow-config.ts";
import type { LocalHub } from "../hub/local/local-hub.ts";
import { nameCharactersMax } from "../hub/names.ts";
import { endingSignals } from "../runtime/signals.ts";
import { suspendBetweenTurns } from "../runtime/suspend.ts";
import { followStores } from "../store/follow.ts";
import { lockDeadline } from "../store/waiting.ts";
import { pause } from "../time.ts";
import { retryAside } from "./apply/entries.ts";
import { beater } from "./beat.ts";
import { enrol, joinAt } from "./enrol.ts";
import { type Access, resolveAccess } from "./nats/address.ts";
import { keepAnnouncing } from "./nats/announce.ts";
import { connectNats, isStray, refusal } from "./nats/connect.ts";
import { Cuts } from "./nats/cuts.ts";
import type { Line } from "./nats/line.ts";
import { keepReceiving } from "./nats/receive.ts";
import { keepSending } from "./nats/send.ts";
import { ensureStream, namesOf, type StreamWish, streamRefusal } from "./nats/stream.ts";
import { loseTouch } from "./presence.ts";
import { everyPulse } from "./pulse.ts";
import { linkRow, noteStream } from "./state.ts";
import { Troubles } from "./troubles.ts";

/** How long a link that is told to stop goes on sending. What is left stays queued. */
const stopMsMax = 3_000;

interface LinkOptions extends Access, StreamWish {
  team: string;
  machine?: string;
}

export interface Linked {
  url: string;
  team: string;
  machine: string;
  stream: string;
  replicas: number;
  /** Null if changes are kept for ever. */
  retentionMs: number | null;
}

const hostLabel = () =>
  hostname()
    .split(".")[0]
    ?.replace(/[^\w-]/g, "-")
    .slice(0, nameCharactersMax) || "machine";

type Setting = Pick<Line, "hub" | "team" | "machine" | "troubles" | "signal">;

async function exchange(
  setting: Setting,
  nats: NatsConnection,
  url: string,
  wish: StreamWish,
  ready: (linked: Linked) => void,
) {
  const { hub, team, machine, troubles, signal } = setting;
  const reach = `reach ${url}`;
  const { unlessCut } = new Cuts(nats, (connected) =>
    connected ? troubles.clear(reach) : troubles.report(reach, "the connection was lost"),
  );
  // The client forgets this while it reconnects.
  const clustered = Boolean(nats.info?.cluster);
  const clients = new Map<number, JetStreamClient>();
  const client = (timeout: number) => {
    if (!clients.has(timeout)) clients.set(timeout, jetstream(nats, { timeout }));
    return clients.get(timeout) as JetStreamClient;
  };
  const stream = async (patienceMs: number, change = false) => {
    const manager = await client(patienceMs).jetstreamManager(false);
    return unlessCut(ensureStream(manager, team, wish, { clustered, change }));
  };
  const first = await troubles.keepTrying(
    `open the stream ${namesOf(team).stream}`,
    signal,
    ({ patienceMs }) => stream(patienceMs, true),
    (error) => streamRefusal(error, team),
  );
  if (!first) return;
  await joinAt(hub.db, first.state.last_seq);
  const { name, num_replicas: replicas, max_age } = first.config;
  await noteStream(hub.db, first.state.last_seq, replicas);
  ready({ url, team, machine: machine.name, stream: name, replicas, retentionMs: max_age / 1e6 || null });
  const line: Line = { ...setting, nats, jetstream: client, stream, unlessCut };
  await Promise.all([keepReceiving(line), keepSending(line), keepAnnouncing(line)]);
  await nats.flush();
}

export async function link(hub: LocalHub, options: LinkOptions, ready: (linked: Linked) => void): Promise<void> {
  const { options: access, shown } = resolveAccess(options);
  const { team, machine: name = hostLabel() } = options;
  const stop = new AbortController();
  const ended = Promise.withResolvers<void>();
  const { signal } = stop;
  process.on("uncaughtException", (error) => isStray(error) || ended.reject(error));
  signal.addEventListener("abort", () => void pause(stopMsMax).then(ended.resolve));

  using _suspend = suspendBetweenTurns();
  await enrol(hub, team, name);
  await retryAside(hub);
  // Until now a signal simply ends it, also while it waits for a lock.
  for (const ending of endingSignals()) process.on(ending, () => stop.abort());
  using _store = followStores([hub.db], ended.reject, everyPulse);
  using _config = followConfig(hub, everyPulse);
  let opened = false;
  const beat = beater(hub);
  const show = () => void beat(troubles.first ?? (opened ? undefined : "it is connecting"));
  const troubles = new Troubles(show);
  const stopBeating = everyPulse(show);
  const run = async () => {
    const nats = await troubles.keepTrying(
      `reach ${shown}`,
      signal,
      () => connectNats(access, name),
      (error) => refusal(error, shown),
    );
    if (!nats) return;
    // The client gives up only when it is refused.
    void nats
      .closed()
      .then((error) =>
        ended.reject(refusal(error, shown) ?? new BelayError(`${shown} closed the connection: ${errorMessage(error)}`)),
      );
    const machine = { id: linkRow(hub.db).machine, name };
    await exchange({ hub, team, machine, troubles, signal }, nats, shown, options, (linked) => {
      opened = true;
      show();
      ready(linked);
    });
  };
  try {
    await Promise.race([run(), ended.promise]);
    using _waits = lockDeadline(0);
    // Other machines are taken for out of reach soon enough anyway.
    await loseTouch(hub.db).catch(() => {});
  } finally {
    stopBeating();
    stop.abort();
  }
}
