import { LocalHub } from "../src/hub/local/local-hub.ts";
import { connect } from "../src/hub/local/membership.ts";
import { changeTasks, eventOn } from "../src/hub/tasks/ledger.ts";
import { handTask } from "../src/hub/tasks/offers.ts";
import { closingNews } from "../src/hub/tasks/wording.ts";
import { belay, type Figure, race, ratio, type Scratch } from "./support.ts";

const rounds = 100;

/** Enough for every round of the race, and its warm-up. */
const openTasks = rounds + 10;

/** Stores `closed` tasks that bob has done for ana, with their mail read, and then the open ones of the room dev. */
async function fill(state: string, closed: number): Promise<void> {
  const hub = await LocalHub.open(state);
  await hub.join({ name: "bob" }, ["dev"]);
  await changeTasks(hub, (ledger) => {
    const [ana, bob] = ["ana", "bob"].map((name) => connect(hub.db, {}, { name }));
    for (let index = 0; index < closed + openTasks; index++) {
      const room = index >= closed;
      const text = `Task ${index}: find out why the build is red, and fix it.`;
      const add = eventOn(
        undefined,
        { kind: "add", to: room ? "dev" : "bob", room, text, after: [], waits: [], due: null },
        ana,
      );
      const task = ledger.record(add);
      handTask(ledger, task, add);
      if (room) continue;
      const done = eventOn(task, { kind: "done", text: "The lock was taken twice.", evidence: null }, bob);
      const finished = ledger.record(done);
      ledger.tell(finished, done, ["ana"], closingNews(finished));
    }
    hub.db.run("UPDATE receipts SET state = 1");
  });
  await hub.close();
}

export default async function* (scratch: Scratch): AsyncIterable<Figure> {
  const large = { env: { BELAY_HOME: `${scratch.root}/large` } };
  await fill(scratch.state, 0);
  await fill(large.env.BELAY_HOME, 100_000);
  const printing = (argv: string[], options = {}) => {
    if (!scratch.run([belay, "task", ...argv, "--as", "bob"], options)) throw new Error(`task ${argv} found nothing`);
  };
  const ms = race(
    {
      take: () => printing(["take"]),
      largeTake: () => printing(["take"], large),
      list: () => printing(["list"]),
      largeList: () => printing(["list"], large),
    },
    rounds,
  );
  yield ratio("task take with 100,000 closed / with none", ms.largeTake, ms.take, 1.2);
  yield ratio("task list with 100,000 closed / with none", ms.largeList, ms.list, 1.2);
}
