/** One run, from an empty disk to the moment when everything should have ended. */
import { Crew } from "./crew.ts";
import { Disk } from "./disk.ts";
import { Injector } from "./faults.ts";
import { enrol } from "./operator.ts";
import type { Options } from "./options.ts";
import { planFaults, readerRoles, senderRoles } from "./plan.ts";
import { Reader } from "./readers.ts";
import { Sender } from "./senders.ts";
import { type Actor, until, World } from "./world.ts";

/** No sender gets further ahead of the slowest than this part of its messages, so all eight meet every fault. */
const leadMax = 0.05;

/** Several times the longest that any fault, claim or lock holds mail up. */
const stalledMs = 90_000;

/** A watcher should end within a second of its owner, and the server within five. */
const endingMs = 15_000;

const restartMs = 100;
const progressMs = 60_000;

async function keepServing(world: World, server: Actor): Promise<void> {
  while (!world.over) {
    await world.finish(world.start(server, ["hub", "serve", "--socket", world.socket], () => {}));
    await Bun.sleep(restartMs);
  }
}

/** Resolves, with the reason, if the run passes its time or stops moving. */
async function outOfBounds(world: World, minutes: number): Promise<string> {
  const end = performance.now() + minutes * 60_000;
  const moves = () => world.accepted + world.ledger.printed.length;
  while (performance.now() < end) {
    const before = moves();
    if (!(await until(() => moves() > before, stalledMs, 1000))) return `nothing moved for ${stalledMs / 1000} s`;
  }
  return `it ran for more than ${minutes} minutes`;
}

/** Gives the world, and why the run was cut short if it was. */
export async function drive(options: Options, folder: string): Promise<{ world: World; cut?: string }> {
  const { seed, messages, program } = options;
  const disk = new Disk(folder, messages);
  const world = new World(program, folder);
  const bounds = outOfBounds(world, options.minutes);
  await Promise.race([enrol(world), bounds]);
  const server: Actor = { label: "the server", name: "host", remote: false };
  const senders = senderRoles.map((role) => new Sender(role));
  const readers = readerRoles.map((role) => new Reader(role));
  const crew = new Crew(world);
  const injector = new Injector(world, { senders: [...senders, ...crew.actors], readers, server }, disk);
  const loops = [keepServing(world, server), ...readers.map((reader) => reader.run(world))];

  const inject = async () => {
    const under: Promise<unknown>[] = [];
    for (const fault of planFaults(options)) {
      await until(() => world.accepted >= fault.after || world.over, Infinity, 5);
      if (!world.over) under.push(injector.inject(fault));
    }
    await Promise.all(under);
  };
  const inStep = (sender: Sender) => () => senders.every(({ progress }) => sender.progress - progress < leadMax);
  setInterval(() => console.error(`${world.accepted} accepted so far`), progressMs);
  const traffic = async () => {
    const sending = Promise.all([
      inject(),
      ...senders.map((sender) => sender.run(world, seed, messages, inStep(sender))),
    ]);
    await Promise.all([sending, crew.run(sending)]);
    // This only says when to stop. Whether everything arrived is for the checker to say.
    const drained = async () => world.over || (await world.ask("hub", "who")).every(({ unread }) => unread === 0);
    await until(drained, Infinity, 200);
    return undefined;
  };
  const cut = await Promise.race([traffic(), bounds]);

  world.over = true;
  for (const { child } of senders) child?.process.stdin.end();
  for (const { owner } of readers) owner?.kill("SIGKILL");
  const ended = (actors: Actor[]) => actors.every(({ child }) => child?.lifetime.code !== undefined);
  await until(() => ended([...senders, ...readers]), endingMs);
  server.child?.process.kill("SIGTERM");
  await Promise.race([Promise.all(loops), Bun.sleep(endingMs)]);
  return { world, cut };
}
