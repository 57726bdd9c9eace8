import { LocalHub } from "../../src/hub/local/local-hub.ts";
import type { Team } from "./team.ts";

/** Stores many messages at once, for tests that are about reading them. */
export async function fill(team: Team, from: string, to: string, bodies: string[]): Promise<void> {
  const hub = await LocalHub.open(team.state);
  const results = await hub.sendAll(bodies.map((body) => ({ me: { name: from }, draft: { to, body } })));
  await hub.close();
  for (const result of results) if (result instanceof Error) throw result;
}
