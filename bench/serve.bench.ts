import { closeSync, constants, fsyncSync, openSync, writeSync } from "node:fs";
import { type Broker, startBelay, startFloor, startNats } from "./serve/brokers.ts";
import { startRedis } from "./serve/redis.ts";
import { type Benchmark, type Figure, headline, isQuick, medians, megabytes, ratio } from "./support.ts";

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
  await using redis = await startRedis(scratch);
  await using synced = await startNats(scratch, { synced: true });
  await using unsynced = await startNats(scratch);
  await using table = await startFloor(scratch, "table");
  await using file = await startFloor(scratch, "file");

  const senders = [belay, redis, synced, unsynced, { send: belay.sendByFetch }, table, file];
  const rates = await medians(2, isQuick ? 3 : 7, ...senders.map((sender) => () => sendsPerSecond(sender.send)));
  const [ours = 0, redisRate = 0, syncedRate = 0, unsyncedRate = 0, byFetch = 0, tableRate = 0, fileRate = 0] = rates;
  const against = (name: string, rate: number, theirs: number): Figure => {
    return { name, value: rate / theirs, unit: "x", detail: `${Math.round(rate)} / ${Math.round(theirs)} a second` };
  };
  const sends = `Sends a second to \`hub serve\`, ${inFlight} in flight, against synced Redis`;
  yield headline({ ...against(sends, ours, redisRate), atLeast: 0.7 });
  yield against("  through fetch", byFetch, redisRate);
  yield against(floors.table, tableRate, redisRate);
  yield against(floors.file, fileRate, redisRate);
  yield headline(against("The same against synced JetStream", ours, syncedRate));
  yield headline(against("The same against unsynced JetStream", ours, unsyncedRate));

  const brokers = [belay, synced, unsynced, table, file];
  const timers = await Promise.all(brokers.map((broker) => deliveryTimer(broker, "bob", ["bob"])));
  const sync = () => syncTime(`${scratch.root}/synced`);
  const times = await medians(100, isQuick ? 150 : 400, ...timers, sync);
  const [oursMs = 0, syncedMs = 0, unsyncedMs = 0, tableMs = 0, fileMs = 0, syncMs = 0] = times;
  yield headline(ratio("From a send to its listener, against synced JetStream", oursMs, syncedMs, 1));
  yield ratio(floors.table, tableMs, syncedMs);
  yield ratio(floors.file, fileMs, syncedMs);
  yield headline(ratio("The same against unsynced JetStream", oursMs, unsyncedMs));
  yield { name: "A bare write and sync", value: syncMs, unit: "ms" };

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
