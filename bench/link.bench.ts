/** Two stores linked through one nats-server, beside a bare publisher and consumer on that same server. */
import { LocalHub } from "../src/hub/local/local-hub.ts";
import { enrol, joinAt } from "../src/link/enrol.ts";
import { seal } from "../src/link/envelope.ts";
import { namesOf } from "../src/link/nats/stream.ts";
import { nextBatch } from "../src/link/outbox.ts";
import { type Nats, printed, startNats } from "./serve/brokers.ts";
import { atRest, type Benchmark, belay, headline, median, ratio, type Scratch } from "./support.ts";

const samples = 300;
const warmUp = 50;
const backlog = 50_000;
const body = "The build passed, and the review is ready for a second look.";

function start(scratch: Scratch, machine: string, ...args: string[]) {
  const child = Bun.spawn([belay, ...args], { env: { ...scratch.env, BELAY_HOME: `${scratch.root}/${machine}` } });
  return {
    pid: child.pid,
    stdout: child.stdout,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
    },
  };
}

async function open(scratch: Scratch, machine: string) {
  const hub = await LocalHub.open(`${scratch.root}/${machine}`);
  return Object.assign(hub, { [Symbol.asyncDispose]: () => hub.close() });
}

/** From the start of a synced send on one machine to the watcher's line on the other. */
async function delivery(scratch: Scratch, nats: Nats) {
  await using desk = await open(scratch, "desk");
  await desk.join({ name: "bob" }, []);
  await using one = start(scratch, "desk", "hub", "link", nats.url);
  await using other = start(scratch, "laptop", "hub", "link", nats.url);
  await Promise.all([one, other].map(({ stdout }) => printed(stdout, /(linked)/)));
  await using watcher = start(scratch, "laptop", "watch", "--as", "bob", "--owner", "none");
  const lines = watcher.stdout.getReader();
  let heard = Promise.withResolvers<void>();
  await nats.listen("bob", (ack) => {
    heard.resolve();
    void ack();
  });
  const lanes = {
    linked: () => Promise.all([desk.send({ name: "ana" }, { to: "bob", body }), lines.read()]),
    async bare() {
      heard = Promise.withResolvers();
      void nats.send("bob", body);
      await heard.promise;
    },
  };
  const times = { linked: [] as number[], bare: [] as number[] };
  for (let round = -warmUp; round < samples; round++) {
    for (const lane of ["linked", "bare"] as const) {
      const begun = performance.now();
      await lanes[lane]();
      if (round >= 0) times[lane].push(performance.now() - begun);
      await Bun.sleep(10);
    }
  }
  const name = "Delivery over the link, against bare JetStream";
  return headline(ratio(name, median(times.linked), median(times.bare), 4));
}

/** One of two machines that hear from each other, and have nothing to send. */
async function idle(scratch: Scratch, nats: Nats) {
  await using hub = await open(scratch, "resting");
  await hub.join({ name: "bob" }, []);
  await using one = start(scratch, "resting", "hub", "link", nats.url, "--team", "idle");
  await using other = start(scratch, "resting-too", "hub", "link", nats.url, "--team", "idle");
  await Promise.all([one, other].map(({ stdout }) => printed(stdout, /(linked)/)));
  return await atRest("An idle link", one.pid, { percent: 0.2 });
}

/** The hard case: a team that was never busy, so that each message and each receipt is an entry of its own. */
async function catchUp(scratch: Scratch, nats: Nats) {
  const team = "history";
  await using first = start(scratch, "first", "hub", "link", nats.url, "--team", team);
  await printed(first.stdout, /(linked)/);
  await first[Symbol.asyncDispose]();
  await using author = await open(scratch, "author");
  await enrol(author, team, "author");
  await joinAt(author.db, 0);
  await author.join({ name: "bob" }, []);
  for (let done = 0; done < backlog; done += 100) {
    const sent = await author.sendAll(Array(100).fill({ me: { name: "ana" }, draft: { to: "bob", body } }));
    const changes = nextBatch(author.db)?.changes ?? [];
    await author.db.write(() => author.db.run("DELETE FROM link_queue"));
    const marks = sent.map((one) => ({
      type: "receipt",
      id: "id" in one && one.id,
      name: "bob",
      round: 0,
      state: "delivered",
    }));
    const machine = { id: "author000000", name: "author" };
    await Promise.all(
      [...changes, ...marks].map((change) => nats.publish(namesOf(team).changes, seal(machine, [change]))),
    );
  }

  await using late = await open(scratch, "late");
  const begun = performance.now();
  await using _link = start(scratch, "late", "hub", "link", nats.url, "--team", team);
  while (!late.db.get("SELECT 1 FROM receipts WHERE seq = ? AND state = 1", backlog)) await Bun.sleep(10);
  const seconds = (performance.now() - begun) / 1000;
  const detail = `${backlog} messages and their receipts in ${seconds.toFixed(1)} s`;
  return {
    name: "link: a new machine's catch-up",
    value: backlog / seconds,
    unit: "messages/s",
    atLeast: 5_000,
    detail,
  };
}

const benchmark: Benchmark = async function* (scratch) {
  await using nats = await startNats(scratch);
  yield await delivery(scratch, nats);
  yield* await idle(scratch, nats);
  yield await catchUp(scratch, nats);
};

export default benchmark;
