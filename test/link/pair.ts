import { expect } from "bun:test";
import type { LocalHub } from "../../src/hub/local/local-hub.ts";
import { contents } from "./stores.ts";
import type { World } from "./world.ts";

export const [ana, bob, cy] = [{ name: "ana" }, { name: "bob" }, { name: "cy" }];

/** ana and bob, in the room dev, known to both machines. */
export async function pair(world: World): Promise<[LocalHub, LocalHub]> {
  const [a, b] = [await world.add(), await world.add()];
  await a.join(ana, ["dev"]);
  await b.join(bob, ["dev"]);
  await world.settle();
  return [a, b];
}

/** Settles, and checks that all stores agree. */
export async function heal(world: World): Promise<void> {
  await world.settle();
  const [first, ...rest] = world.hubs.map(({ db }) => contents(db));
  for (const other of rest) expect(other).toEqual(first as typeof other);
}
