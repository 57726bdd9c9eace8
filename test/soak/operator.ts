/** What the hub's owner does: enrols the team, and replaces the mail store while everyone is using it. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import type { Json } from "../support/running.ts";
import { asker, crewRoom, names, readerRoles, room, senderRoles, workerRoles } from "./plan.ts";
import type { World } from "./world.ts";

const retryMs = 100;

/** In the order of a shell's `mail.db*`. */
const storeFiles = ["", "-shm", "-wal"];

/** Runs a command until it succeeds, since other faults go on meanwhile. Its failures are judged like anyone's. */
async function insist(world: World, name: string, ...args: string[]): Promise<Json> {
  while (!world.over) {
    let answer: Json;
    const child = world.start({ label: "the operator", name, remote: false }, [...args, "--json"], (line) => {
      answer = JSON.parse(line);
    });
    child.process.stdin.end();
    if (await world.finish(child)) return answer;
    await Bun.sleep(retryMs);
  }
}

export async function enrol(world: World): Promise<void> {
  await Promise.all(names.map((name) => insist(world, name, "hub", "join", room)));
  await Promise.all(senderRoles.map(({ name }) => insist(world, name, "hub", "join")));
  await insist(world, asker, "hub", "join");
  await Promise.all(workerRoles.map(({ name }) => insist(world, name, "hub", "join", crewRoom)));
  const remote = [...senderRoles, ...readerRoles, ...workerRoles].filter((role) => role.remote);
  const issue = async (name: string) =>
    world.tokens.set(name, (await insist(world, name, "hub", "token", name))?.token);
  await Promise.all(remote.map(({ name }) => issue(name)));
}

function moveStore(path: string, folder: string): void {
  for (const suffix of storeFiles) {
    if (existsSync(path + suffix)) renameSync(path + suffix, `${folder}/mail.db${suffix}`);
  }
}

/** Starts afresh as the manual says, by moving the store's files or else their folder. Its names and tokens go with it. */
export async function moveAside(world: World, wholeFolder: boolean): Promise<void> {
  const folder = `${world.folder}/aside-${crypto.randomUUID()}`;
  mkdirSync(folder);
  const from = performance.now();
  if (wholeFolder) renameSync(`${world.state}/mail`, folder);
  else moveStore(world.store, folder);
  world.stores.replaced(folder, from);
  await enrol(world);
}

/** Backs the store up, lets the traffic go on for `afterMs`, and then restores the backup. */
export async function restore(world: World, afterMs: number): Promise<void> {
  const backup = `${world.folder}/backup.db`;
  await insist(world, "host", "hub", "backup", backup);
  await Bun.sleep(afterMs);
  const from = performance.now();
  await insist(world, "host", "hub", "restore", backup);
  // An attempt that failed may have kept a store too.
  const kept = readdirSync(`${world.state}/mail`).filter((file) => /^mail\.db\.replaced-[^-]+$/.test(file));
  for (const file of kept.sort()) {
    const folder = `${world.folder}/aside-${crypto.randomUUID()}`;
    mkdirSync(folder);
    moveStore(`${world.state}/mail/${file}`, folder);
    world.stores.replaced(folder, from);
  }
  rmSync(backup, { force: true });
}
