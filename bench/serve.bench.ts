import { closeSync, constants, fsyncSync, openSync, writeSync } from "node:fs";
import { type Broker, startBelay, startFloor, startNats } from "./serve/brokers.ts";
import { type Benchmark, medians, megabytes, ratio } from "./support.ts";

const body = "The build is green; please review the change to the login form. ".repeat(2);
const inFlight = 16;
const sendsPerRound = 4_000;

const floors = {
  table: "  floor: a bare server that commits to a SQLite table",
  file: "  floor: a bare server that syncs a flat file",
};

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
  await using table = await startFloor(scratch, "table");
  await using file = await startFloor(scratch, "file");

  const senders = Object.entries({
    [`acknowledged sends, ${inFlight} in flight, to nats-server's`]: belay.send,
    "  the same through fetch": belay.sendByFetch,
    [floors.table]: table.send,
    [floors.file]: file.send,
  });
  const rates = [nats.send, ...senders.map(([, send]) => send)].map((send) => () => sendsPerSecond(send));
  const [theirs = 0, ...ours] = await medians(2, 7, ...rates);
  for (const [index, [name]] of senders.entries()) {
    const rate = ours[index] ?? 0;
    const detail = `${Math.round(rate)} a second, each synced / ${Math.round(theirs)}`;
    yield { name, value: rate / theirs, unit: "x", detail, ...(index === 0 && { atLeast: 1 }) };
  }

  const timers = await Promise.all([nats, belay, table, file].map((broker) => deliveryTimer(broker, "bob", ["bob"])));
  const sync = () => syncTime(`${scratch.root}/synced`);
  const [theirsMs = 0, oursMs = 0, tableMs = 0, fileMs = 0, syncMs = 0] = await medians(100, 400, ...timers, sync);
  yield ratio("median delivery time, to nats-server's", oursMs, theirsMs, 2);
  yield ratio(floors.table, tableMs, theirsMs);
  yield ratio(floors.file, fileMs, theirsMs);
  yield { name: "a bare write and sync, which nats-server does not wait for", value: syncMs, unit: "ms" };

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
