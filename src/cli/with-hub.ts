import { whoAmI } from "../agents/caller.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { openHub } from "../hub/open.ts";

export async function withHub<Result>(use: (hub: Hub) => Promise<Result>): Promise<Result> {
  const hub = await openHub();
  try {
    return await use(hub);
  } finally {
    await hub.close();
  }
}

/** For commands that act under a name. */
export function asMe<Result>(args: { as?: string }, use: (hub: Hub, me: Actor) => Promise<Result>): Promise<Result> {
  return withHub(async (hub) => use(hub, await whoAmI(hub, args.as)));
}
