/** The commands that agents run most. */
import { Database } from "bun:sqlite";
import { fill } from "./fill.ts";
import { belay, type Figure, headline, isQuick, race, ratio, type Scratch } from "./support.ts";
import { startWatcher } from "./watcher.ts";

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

const inbox = [belay, "inbox", "--as", "bob"];
const send = [belay, "send", "cy", "the build is green", "--as", "ana"];

/** As a team does, ana's watcher keeps the store open. */
async function* amidTeam(scratch: Scratch): AsyncIterable<Figure> {
  const empty = await scratch.emptyProgram();
  const alone = { env: { BELAY_HOME: `${scratch.root}/alone` } };
  for (const state of [scratch.state, alone.env.BELAY_HOME]) await fill(state, 0, { read: true });
  await using watcher = startWatcher(scratch, scratch.state, "ana");
  scratch.run([belay, "send", "ana", "are you there?", "--as", "bob"]);
  await watcher.lines(1);
  const bare = await scratch.compile(`${import.meta.dir}/floors/store.ts`);
  scratch.run([bare, "make"]);
  using held = new Database(`${scratch.root}/floor.db`);
  held.exec("SELECT 1 FROM rows");
  const ms = race(
    {
      empty: () => scratch.run([empty]),
      inbox: () => scratch.run(inbox),
      send: () => scratch.run(send),
      unnamedInbox: () => scratch.run([belay, "inbox"], { env: { BELAY_AS: "bob" } }),
      bareRead: () => scratch.run([bare, "read"]),
      bareCommit: () => scratch.run([bare, "commit"]),
      inboxAlone: () => scratch.run(inbox, alone),
      sendAlone: () => scratch.run(send, alone),
    },
    isQuick ? 60 : 150,
  );
  yield headline(ratio("`send` with the store open, against an empty program", ms.send, ms.empty, 2.2));
  yield ratio("  with the store closed", ms.sendAlone, ms.empty);
  yield ratio("  floor: only open SQLite and commit a synced row", ms.bareCommit, ms.empty);
  yield headline(ratio("An empty `inbox`, likewise", ms.inbox, ms.empty, 2));
  yield ratio("  with the store closed", ms.inboxAlone, ms.empty);
  yield ratio("  with no --as, so that it looks for its agent", ms.unnamedInbox, ms.empty);
  yield ratio("  floor: only open SQLite and read a row", ms.bareRead, ms.empty);
}

async function* withMillion(scratch: Scratch): AsyncIterable<Figure> {
  const large = { env: { BELAY_HOME: `${scratch.root}/large` } };
  await fill(large.env.BELAY_HOME, 1_000_000, { read: true });
  const ms = race({
    inbox: () => scratch.run(inbox),
    send: () => scratch.run(send),
    largeInbox: () => scratch.run(inbox, large),
    largeSend: () => scratch.run(send, large),
  });
  yield headline(ratio("`send` with a million stored, against none", ms.largeSend, ms.send, 1.2));
  yield ratio("`inbox` with a million stored, against none", ms.largeInbox, ms.inbox, 1.2);
}

export default async function* (scratch: Scratch): AsyncIterable<Figure> {
  yield* amidTeam(scratch);
  if (isQuick) return;
  yield* withMillion(scratch);
  yield await parallelSends(scratch);
}
