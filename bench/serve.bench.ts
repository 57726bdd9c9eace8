import { closeSync, constants, fsyncSync, openSync, writeSync } from "node:fs";
import { type Broker, startBelay, startNats } from "./serve/brokers.ts";
import { type Benchmark, median, megabytes } from "./support.ts";

const body = "The build is green; please review the change to the login form. ".repeat(2);
const inFlight = 16;
const sendsPerRound = 4_000;

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

async function sendsPerSecond(send: Broker["send"]): Promise<number> {
  let left = sendsPerRound;
  const lane = async () => {
    while (left-- > 0) await send("sink", body);
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: inFlight }, lane));
  return sendsPerRound / ((performance.now() - start) / 1000);
}

/** Gives a function that times one message from the start of its send until the last listener has it. */
async function deliveryTimer(broker: Broker, to: string, listeners: string[]): Promise<() => Promise<number>> {
  const acks: (() => Promise<unknown>)[] = [];
  let arrived = Promise.withResolvers<number>();
  for (const name of listeners) {
    await broker.listen(name, (ack) => acks.push(ack) === listeners.length && arrived.resolve(performance.now()));
  }
  return async () => {
    arrived = Promise.withResolvers();
    const start = performance.now();
    const [end] = await Promise.all([arrived.promise, broker.send(to, body)]);
    for (const ack of acks.splice(0)) await ack();
    await Bun.sleep(2);
    return end - start;
  };
}

/** Each one's median. They take turns, after some rounds to warm up. */
async function medians(warmUp: number, rounds: number, ...measures: (() => Promise<number>)[]): Promise<number[]> {
  const samples = measures.map((): number[] => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [index, measure] of measures.entries()) samples[index]?.push(await measure());
  }
  return samples.map((all) => median(all.slice(warmUp)));
}

/** After the same rest as a delivery, since a disk that has been idle is slower. */
async function syncTime(path: string): Promise<number> {
  const fd = openSync(path, constants.O_RDWR | constants.O_CREAT);
  const start = performance.now();
  writeSync(fd, Buffer.alloc(4096, start));
  fsyncSync(fd);
  const ms = performance.now() - start;
  closeSync(fd);
  await Bun.sleep(2);
  return ms;
}

export default (async function* (scratch) {
  const [room, crowd] = [names("member", 50), names("idler", 1_000)];
  const members = [...room.map((name) => [name, ["room"]]), ...crowd.map((name) => [name, ["crowd"]])];
  await using belay = await startBelay(scratch, { sink: [], bob: [], ...Object.fromEntries(members) });
  await using nats = await startNats(scratch);
  const brokers = [belay, nats];

  const senders = [belay.send, nats.send, belay.sendByFetch];
  const [ours = 0, theirs = 0, fetched = 0] = await medians(2, 7, ...senders.map((send) => () => sendsPerSecond(send)));
  yield {
    name: `acknowledged sends, ${inFlight} in flight, to nats-server's`,
    value: ours / theirs,
    unit: "x",
    atLeast: 1,
    detail: `${Math.round(ours)} a second, each synced / ${Math.round(theirs)}`,
  };
  yield {
    name: "the same through fetch",
    value: fetched / theirs,
    unit: "x",
    detail: `${Math.round(fetched)} a second`,
  };

  const timers = await Promise.all(brokers.map((broker) => deliveryTimer(broker, "bob", ["bob"])));
  const [oursMs = 0, theirsMs = 0, syncMs = 0] = await medians(100, 400, ...timers, () =>
    syncTime(`${scratch.root}/synced`),
  );
  yield {
    name: "median delivery time, to nats-server's",
    value: oursMs / theirsMs,
    unit: "x",
    atMost: 2,
    detail: `${oursMs.toFixed(2)} ms / ${theirsMs.toFixed(2)} ms`,
  };
  yield { name: "a bare write and sync, which only Belay waits for", value: syncMs, unit: "ms" };

  const [roomMs = 0] = await medians(20, 100, await deliveryTimer(belay, "room", room));
  yield { name: `a post reaches all ${room.length} listeners, median`, value: roomMs, unit: "ms", atMost: 8 };

  const [crowdMs = 0] = await medians(1, 3, await deliveryTimer(belay, "crowd", crowd));
  yield {
    name: `resident with ${crowd.length} more streams open`,
    value: megabytes(belay.pid, "VmRSS"),
    unit: "MB",
    atMost: 150,
    detail: `after all of the above; a post reached them all in ${crowdMs.toFixed(0)} ms`,
  };
} satisfies Benchmark);
