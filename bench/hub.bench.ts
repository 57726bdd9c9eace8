import { fill } from "./fill.ts";
import { belay, type Figure, race, ratio, type Scratch } from "./support.ts";

const shells = 8;
const sendsEach = 50;

async function parallelSends(scratch: Scratch): Promise<Figure> {
  const env = { ...scratch.env, BELAY_HOME: `${scratch.root}/parallel` };
  scratch.run([belay, "hub", "join", "--as", "bob"], { env });
  const loop = `for n in $(seq ${sendsEach}); do "$0" send bob "$n" --as "$1" >/dev/null || echo failed; done`;
  const start = performance.now();
  const outputs = await Promise.all(
    Array.from({ length: shells }, (_, shell) =>
      Bun.spawn(["sh", "-c", loop, belay, `s${shell}`], { env }).stdout.text(),
    ),
  );
  const seconds = (performance.now() - start) / 1000;
  const stored = scratch.run([belay, "inbox", "--as", "bob"], { env }).split("\n").length - 1;
  return {
    name: `failures in ${shells} shells x ${sendsEach} sends`,
    value: Math.max(outputs.join("").split("\n").length - 1, Math.abs(shells * sendsEach - stored)),
    unit: "sends",
    atMost: 0,
    detail: `${stored} stored in ${seconds.toFixed(1)} s`,
  };
}

export default async function* (scratch: Scratch): AsyncIterable<Figure> {
  const empty = await scratch.emptyProgram();
  const large = { env: { BELAY_HOME: `${scratch.root}/large` } };
  await fill(scratch.state, 0, { read: true });
  await fill(large.env.BELAY_HOME, 1_000_000, { read: true });
  const bare = await scratch.compile(`${import.meta.dir}/floors/store.ts`);
  scratch.run([bare, "make"]);
  const inbox = [belay, "inbox", "--as", "bob"];
  const send = [belay, "send", "cy", "the build is green", "--as", "ana"];
  const ms = race(
    {
      empty: () => scratch.run([empty]),
      inbox: () => scratch.run(inbox),
      send: () => scratch.run(send),
      unnamedInbox: () => scratch.run([belay, "inbox"], { env: { BELAY_AS: "bob" } }),
      bareRead: () => scratch.run([bare, "read"]),
      bareCommit: () => scratch.run([bare, "commit"]),
      largeInbox: () => scratch.run(inbox, large),
      largeSend: () => scratch.run(send, large),
    },
    300,
  );
  yield ratio("empty inbox / empty program", ms.inbox, ms.empty, 2);
  yield ratio("  with no --as, so that it looks for its agent", ms.unnamedInbox, ms.empty);
  yield ratio("  floor: only open SQLite and read a row", ms.bareRead, ms.empty);
  yield ratio("send / empty program", ms.send, ms.empty, 2.5);
  yield ratio("  floor: only open SQLite and commit a synced row", ms.bareCommit, ms.empty);
  yield ratio("inbox with a million stored / with none", ms.largeInbox, ms.inbox, 1.2);
  yield ratio("send with a million stored / with none", ms.largeSend, ms.send, 1.2);
  yield await parallelSends(scratch);
}
