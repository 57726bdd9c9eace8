/** What the hub's owner does: enrols the team, and replaces the mail store while everyone is using it. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { isServed } from "./ledger.ts";
import { asker, crewRoom, room, workerRoles } from "./plan.ts";
import type { World } from "./world.ts";

/** In the order of a shell's `mail.db*`. */
const storeFiles = ["", "-shm", "-wal"];

export async function enrol(world: World): Promise<void> {
  const { senders, readers, agents } = world.part;
  const crew = agents.length > 0 ? [] : [...workerRoles, { name: asker, way: "local" } as const];
  const roles = [...readers, ...senders, ...crew];
  const roomsOf = (name: string) =>
    world.addressees.inRoom.includes(name) ? [room] : workerRoles.some((role) => role.name === name) ? [crewRoom] : [];
  const names = [...Map.groupBy(roles, ({ name }) => name)];
  const join = async ([name, own]: (typeof names)[number]) => {
    await world.insist(["hub", "join", ...roomsOf(name)], { name, way: own[0]?.way === "link" ? "link" : "local" });
  };
  const issue = async ([name, own]: (typeof names)[number]) => {
    if (!own.some(({ way }) => isServed(way))) return;
    world.tokens.set(name, (await world.insist(["hub", "token", name]))[0]?.token);
  };
  for (const step of [join, issue]) {
    const left = names.values();
    await Promise.all(
      [1, 2, 3, 4].map(async () => {
        for (const name of left) await step(name);
      }),
    );
  }
}

function moveStore(path: string, folder: string): void {
  for (const suffix of storeFiles) {
    if (existsSync(path + suffix)) renameSync(path + suffix, `${folder}/mail.db${suffix}`);
  }
}

/** Starts afresh as the manual says, by moving the store's files or else their folder. Its names and tokens go with it. */
export async function moveAside(world: World, wholeFolder: boolean): Promise<void> {
  const folder = await makeAside(world);
  const from = performance.now();
  if (wholeFolder) renameSync(`${world.state}/mail`, folder);
  else moveStore(world.store, folder);
  world.stores.replaced(folder, from);
  await enrol(world);
}

/** A folder takes room, so this waits while the disk is full. */
async function makeAside({ disk }: World): Promise<string> {
  const folder = `${disk.folder}/aside-${crypto.randomUUID()}`;
  while (disk.isFull) await Bun.sleep(10);
  mkdirSync(folder);
  return folder;
}

/** Backs the store up, lets the traffic go on for `afterMs`, and then restores the backup. */
export async function restore(world: World, afterMs: number): Promise<void> {
  const backup = `${world.disk.folder}/backup.db`;
  await world.insist(["hub", "backup", backup]);
  await Bun.sleep(afterMs);
  const from = performance.now();
  await world.insist(["hub", "restore", backup]);
  // An attempt that failed may have kept a store too.
  const kept = readdirSync(`${world.state}/mail`).filter((file) => /^mail\.db\.replaced-[^-]+$/.test(file));
  for (const file of kept.sort()) {
    const folder = await makeAside(world);
    moveStore(`${world.state}/mail/${file}`, folder);
    world.stores.replaced(folder, from);
  }
  rmSync(backup, { force: true });
  world.disk.keepNames();
}
